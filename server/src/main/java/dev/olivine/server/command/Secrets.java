package dev.olivine.server.command;

import dev.olivine.protocol.Request;

/**
 * Which words of a request no log or monitor may show. It is also asked about requests that the
 * command found malformed, and should then hide too much sooner than too little.
 */
public interface Secrets {
    Secrets NONE = (_, _) -> false;

    boolean include(Request request, int word);

    /** Every word from an index on. */
    static Secrets from(int first) {
        return (_, word) -> word >= first;
    }

    /** So many words after each use of a keyword. */
    static Secrets after(String keyword, int count) {
        return (request, word) -> {
            for (int before = Math.max(word - count, 1); before < word; before++) {
                if (request.is(before, keyword)) {
                    return true;
                }
            }
            return false;
        };
    }

    default Secrets and(Secrets others) {
        return (request, word) -> include(request, word) || others.include(request, word);
    }
}
