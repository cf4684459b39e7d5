package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;

/**
 * Guesses where in its key's string a request will read or write, so that a pipeline's cache misses
 * there can overlap. The request has the right arity, but may be wrong in any other way. A wrong
 * guess costs only time.
 */
public interface OffsetHint {
    /** Returns the offset in bytes of the first place, or of the second. */
    long offset(Request request, boolean second);

    /**
     * Returns a word's number, without a one-letter prefix such as that of "#3" or "u8". For a word
     * that is missing or is no number, the result means nothing.
     */
    static long numberIn(Request request, int word) {
        int length = word < request.count() ? Math.min(request.length(word), 12) : 0;
        long number = 0;
        for (int i = 0; i < length; i++) {
            int digit = request.data()[request.offset(word) + i] - '0';
            number = digit >= 0 && digit <= 9 ? 10 * number + digit : 0;
        }
        return number;
    }
}
