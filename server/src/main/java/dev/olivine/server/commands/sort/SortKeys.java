package dev.olivine.server.commands.sort;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.security.acl.SelectorCheck;
import dev.olivine.storage.Bytes;

/** Finds the keys that a SORT touches from its arguments alone, for locking and the ACL check. */
final class SortKeys {
    private static final int FIRST_OPTION = 2;
    private static final String DENIED =
            " option of SORT denied due to insufficient ACL permissions.";

    private SortKeys() {}

    /** Returns the index of the key after the last STORE, or 0. */
    static int destination(Request request) {
        int found = 0;
        for (int at = FIRST_OPTION; at + 1 < request.count(); at += words(request, at)) {
            if (request.is(at, "STORE")) {
                found = at + 1;
            }
        }
        return found;
    }

    /** Returns whether a pattern builds key names from elements. Those keys may be in any shard. */
    static boolean dependOnElements(Request request) {
        for (int at = FIRST_OPTION; at + 1 < request.count(); at += words(request, at)) {
            Bytes next = Arguments.word(request, at + 1);
            if (takesPattern(request, at) && SortPattern.of(next) instanceof SortPattern.OtherKey) {
                return true;
            }
        }
        return false;
    }

    /** Requires permission to read every key if a pattern is used, as Valkey does. */
    static void checkPatterns(Request request, SelectorCheck check) {
        for (int at = FIRST_OPTION; at + 1 < request.count(); at += words(request, at)) {
            if (request.is(at, "GET")) {
                check.anyKey("ERR GET" + DENIED);
            } else if (request.is(at, "BY")
                    && SortPattern.of(Arguments.word(request, at + 1))
                            instanceof SortPattern.OtherKey) {
                check.anyKey("ERR BY" + DENIED);
            }
        }
    }

    private static int words(Request request, int option) {
        if (request.is(option, "LIMIT")) {
            return 3;
        }
        return takesPattern(request, option) || request.is(option, "STORE") ? 2 : 1;
    }

    private static boolean takesPattern(Request request, int option) {
        return request.is(option, "BY") || request.is(option, "GET");
    }
}
