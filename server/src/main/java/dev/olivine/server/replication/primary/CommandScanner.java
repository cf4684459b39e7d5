package dev.olivine.server.replication.primary;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * Looks for some commands in a replication stream as it goes by in pieces. It reads only the lines
 * that give lengths and each command's name, and steps over the arguments.
 */
final class CommandScanner {
    private static final int MAX_NAME_BYTES = 32;
    private static final int LINE_END_BYTES = 2;

    private final List<String> names;

    /** Bit n is set if one of the names has n letters. Most commands are told apart by that. */
    private final long nameLengths;

    private final byte[] name = new byte[MAX_NAME_BYTES + LINE_END_BYTES];
    private int nameFilled;
    private boolean inName;
    private boolean nameIsNext;
    private boolean inWordLength;
    private long number;

    /** How much of the current word and its line end is still to come. */
    private long wordLeft;

    /** A command that was found, and where it begins in the piece: at 0 if in an earlier one. */
    record FoundCommand(String command, int start) {}

    CommandScanner(List<String> names) {
        this.names = names;
        this.nameLengths =
                names.stream().mapToLong(each -> 1L << each.length()).reduce(0, (a, b) -> a | b);
    }

    /** Takes the stream's next piece. Once it has found a command, it must not be called again. */
    @Nullable FoundCommand scan(byte[] piece, int length) {
        int commandStart = 0;
        for (int at = names.isEmpty() ? length : 0; at < length; ) {
            if (wordLeft > 0) {
                int count = (int) Math.min(wordLeft, length - at);
                wordLeft -= count;
                String found = inName ? addToName(piece, at, count) : null;
                if (found != null) {
                    return new FoundCommand(found, commandStart);
                }
                at += count;
                continue;
            }
            byte next = piece[at++];
            if (next >= '0' && next <= '9') {
                number = 10 * number + next - '0';
            } else if (next == '$') {
                inWordLength = true;
                number = 0;
            } else if (next == '*') {
                commandStart = at - 1;
                nameIsNext = true;
            } else if (next == '\n' && inWordLength) {
                beginWord();
            }
        }
        return null;
    }

    private void beginWord() {
        inWordLength = false;
        wordLeft = number + LINE_END_BYTES;
        inName = nameIsNext && number <= MAX_NAME_BYTES && (nameLengths & 1L << number) != 0;
        nameIsNext = false;
        nameFilled = 0;
    }

    /** Returns the name if it is now whole, and is one of those that are looked for. */
    private @Nullable String addToName(byte[] piece, int at, int count) {
        System.arraycopy(piece, at, name, nameFilled, count);
        nameFilled += count;
        for (int i = 0; wordLeft == 0 && i < names.size(); i++) {
            if (isName(names.get(i))) {
                return names.get(i);
            }
        }
        return null;
    }

    private boolean isName(String wanted) {
        boolean same = wanted.length() == nameFilled - LINE_END_BYTES;
        for (int i = 0; same && i < wanted.length(); i++) {
            same = Character.toLowerCase(name[i]) == wanted.charAt(i);
        }
        return same;
    }
}
