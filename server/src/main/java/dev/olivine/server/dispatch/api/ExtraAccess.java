package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.server.security.acl.SelectorCheck;

/**
 * What a request needs of its user besides the keys that its command declares: channels, other
 * databases, or keys that it does not name. The request has the right arity, but may be malformed.
 */
public interface ExtraAccess {
    ExtraAccess NOTHING = (_, _) -> {};
    ExtraAccess FIRST_CHANNEL =
            (request, inspection) -> inspection.channel(Arguments.word(request, 1), false);

    void show(Request request, SelectorCheck inspection);

    /** Every argument is a channel, or a pattern of channels. */
    static ExtraAccess channels(boolean arePatterns) {
        return (request, inspection) -> {
            for (int index = 1; index < request.count(); index++) {
                inspection.channel(Arguments.word(request, index), arePatterns);
            }
        };
    }

    /** The words at these indexes are numbers of databases. */
    static ExtraAccess databases(int... indexes) {
        return (request, inspection) -> {
            for (int index : indexes) {
                inspection.database(number(request, index));
            }
        };
    }

    /** A word as a number, or -1 if it is none. */
    static long number(Request request, int index) {
        try {
            return Integers.parse(request.data(), request.offset(index), request.length(index));
        } catch (NumberFormatException e) {
            return -1;
        }
    }
}
