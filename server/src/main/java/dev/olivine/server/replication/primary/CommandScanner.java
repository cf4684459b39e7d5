package dev.olivine.server.replication.primary;

import static dev.olivine.server.replication.primary.ScannedWord.LINE_END_BYTES;
import static dev.olivine.server.replication.primary.ScannedWord.MAX_KEPT_BYTES;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * Looks for {@link UnknownForm}s in a replication stream as it goes by in pieces. It reads the
 * lines that give lengths, and steps over a command's words as soon as no form can be among them.
 *
 * <p>A set of forms is one {@code long}, with a bit for each place in the list.
 */
final class CommandScanner {
    private final List<UnknownForm> forms;

    /** For each length of a name, the forms of the commands that have it. */
    private final long[] byNameLength = new long[MAX_KEPT_BYTES + 1];

    /** For each small number of words, the forms that a command of so many can show. */
    private final long[] byWordCount = new long[Byte.SIZE];

    private final ScannedWord word = new ScannedWord();

    /** The forms that the current command may yet turn out to be. */
    private long candidates;

    private boolean inWordCount;
    private boolean inWordLength;
    private long number;

    /** How much of the current word and its line end is still to come. */
    private long wordLeft;

    /**
     * A form that was found, and where its command begins in the piece: at 0 if in an earlier one.
     */
    record FoundCommand(String description, int start) {}

    CommandScanner(List<UnknownForm> forms) {
        if (forms.size() > Long.SIZE) {
            throw new IllegalArgumentException("a long has no bit for each of the forms");
        }
        this.forms = forms;
        for (int i = 0; i < forms.size(); i++) {
            byNameLength[forms.get(i).command().length()] |= 1L << i;
            for (int count = forms.get(i).firstWord() + 1; count < byWordCount.length; count++) {
                byWordCount[count] |= 1L << i;
            }
        }
    }

    /** Takes the stream's next piece. Once it has found a command, it must not be called again. */
    @Nullable FoundCommand scan(byte[] piece, int length) {
        int commandStart = 0;
        for (int at = forms.isEmpty() ? length : 0; at < length; ) {
            if (wordLeft > 0) {
                int count = (int) Math.min(wordLeft, length - at);
                wordLeft -= count;
                if (candidates != 0) {
                    word.add(piece, at, count, wordLeft);
                    UnknownForm found = wordLeft == 0 ? endWord() : null;
                    if (found != null) {
                        return new FoundCommand(found.description(), commandStart);
                    }
                }
                at += count;
                continue;
            }
            byte next = piece[at++];
            if (next >= '0' && next <= '9') {
                number = 10 * number + next - '0';
            } else if (next == '*') {
                commandStart = at - 1;
                inWordCount = true;
            } else if (next == '$') {
                inWordLength = true;
            } else if (next == '\n' && (inWordCount || inWordLength)) {
                endNumber();
            }
        }
        return null;
    }

    private void endNumber() {
        if (inWordCount) {
            word.beginCommand(number);
            candidates = number < byWordCount.length ? byWordCount[(int) number] : -1L;
        } else {
            wordLeft = number + LINE_END_BYTES;
            if (candidates != 0) {
                word.begin(number);
                if (word.index() == 0) {
                    candidates &= number <= MAX_KEPT_BYTES ? byNameLength[(int) number] : 0;
                }
            }
        }
        inWordCount = false;
        inWordLength = false;
        number = 0;
    }

    /** Returns the form that the word shows, if any, and drops those that it rules out. */
    private @Nullable UnknownForm endWord() {
        for (long rest = candidates; rest != 0; rest &= rest - 1) {
            UnknownForm form = forms.get(Long.numberOfTrailingZeros(rest));
            boolean isRuledOut = word.index() == 0 && !word.is(form.command());
            if (!isRuledOut && word.index() >= form.firstWord()) {
                if (form.showsIt().test(word)) {
                    return form;
                }
                isRuledOut = form.endsSearch().test(word);
            }
            if (isRuledOut) {
                candidates &= ~Long.lowestOneBit(rest);
            }
        }
        return null;
    }
}
