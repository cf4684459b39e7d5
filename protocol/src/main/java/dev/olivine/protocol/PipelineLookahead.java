package dev.olivine.protocol;

/**
 * Skims buffered requests for their first arguments, which are usually keys. It checks nothing, so
 * what it finds is only a hint; on bad input it stops or finds nonsense, within the buffer.
 */
public final class PipelineLookahead {
    /** Longer arguments are not worth a hint. */
    public static final int MAX_ARGUMENT_BYTES = 256;

    /** The index of the last word of a request that is shown. */
    public static final int LAST_WORD = 3;

    private static final int MAX_DIGITS = 6;

    /**
     * Takes a request's words from index 1 on, up to one that is too long, as ranges of the buffer.
     */
    public interface Visitor {
        void accept(int word, byte[] buffer, int offset, int length);
    }

    private final byte[] buffer;
    private final int end;
    private int at;

    private PipelineLookahead(byte[] buffer, int start, int end) {
        this.buffer = buffer;
        this.at = start;
        this.end = end;
    }

    /** Visits up to {@code max} requests, and returns how many it passed whole. */
    static int skim(byte[] buffer, int start, int end, int max, Visitor visitor) {
        PipelineLookahead lookahead = new PipelineLookahead(buffer, start, end);
        int requests = 0;
        while (requests < max && lookahead.skimRequest(visitor)) {
            requests++;
        }
        return requests;
    }

    private boolean skimRequest(Visitor visitor) {
        int words = number('*');
        int lastShown = LAST_WORD;
        for (int word = 0; word < words; word++) {
            int length = number('$');
            if (length < 0 || length > end - at - 2) {
                return false;
            } else if (length > MAX_ARGUMENT_BYTES) {
                lastShown = 0;
            } else if (word >= 1 && word <= lastShown) {
                visitor.accept(word, buffer, at, length);
            }
            at += length + 2;
        }
        return words > 0;
    }

    /** Reads a line such as {@code $12}, or returns -1. */
    private int number(char type) {
        if (end - at < 4 || buffer[at] != type) {
            return -1;
        }
        int limit = Math.min(at + 1 + MAX_DIGITS, end - 2);
        int number = 0;
        for (at++; at < limit && buffer[at] != '\r'; at++) {
            number = 10 * number + (buffer[at] & 0xF);
        }
        at += 2;
        return number;
    }
}
