package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;

/**
 * Which words of a request no log or monitor may show. It is also asked about requests that the
 * command found malformed, and should then hide too much sooner than too little.
 */
public interface SecretArguments {
    SecretArguments NONE = (_, _) -> false;

    /** How far {@link #after} looks back, so that a long request is not searched for each word. */
    int MAX_SECRET_WORDS = 16;

    boolean include(Request request, int word);

    /** Every word from an index on. */
    static SecretArguments from(int first) {
        return (_, word) -> word >= first;
    }

    /**
     * So many words after each use of a keyword. Those that follow them, up to the next of the
     * command's options, are taken for the rest of a password that was typed without quotes.
     */
    static SecretArguments after(String keyword, int count, String... options) {
        return (request, word) -> {
            for (int at = Math.max(word - MAX_SECRET_WORDS, 1); at < word; at++) {
                if (request.is(at, keyword) && !hasAny(options, request, at + count + 1, word)) {
                    return true;
                }
            }
            return false;
        };
    }

    private static boolean hasAny(String[] options, Request request, int first, int last) {
        for (int at = first; at <= last; at++) {
            for (String option : options) {
                if (request.is(at, option)) {
                    return true;
                }
            }
        }
        return false;
    }

    default SecretArguments and(SecretArguments others) {
        return (request, word) -> include(request, word) || others.include(request, word);
    }
}
