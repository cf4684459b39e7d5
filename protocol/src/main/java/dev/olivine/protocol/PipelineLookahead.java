package dev.olivine.protocol;

/**
 * Finds the first arguments of buffered requests, which are usually keys, so that the server can
 * prefetch them.
 *
 * <p>It validates nothing, so its results are only hints. On malformed input it stops or reports
 * meaningless ranges, but it never reads outside the buffer.
 */
public final class PipelineLookahead {
    /**
     * An argument longer than this is not worth prefetching, and ends the hints for its request.
     */
    public static final int MAX_ARGUMENT_BYTES = 256;

    /** The index of the last word of each request that the visitor receives. */
    public static final int LAST_WORD = 3;

    private static final int MAX_DIGITS = 6;

    /** Receives a request's words from index 1 to {@link #LAST_WORD}, as ranges of the buffer. */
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

    /** Visits up to {@code max} requests, and returns how many of them were complete. */
    static int scan(byte[] buffer, int start, int end, int max, Visitor visitor) {
        PipelineLookahead lookahead = new PipelineLookahead(buffer, start, end);
        int requests = 0;
        while (requests < max && lookahead.scanRequest(visitor)) {
            requests++;
        }
        return requests;
    }

    private boolean scanRequest(Visitor visitor) {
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
