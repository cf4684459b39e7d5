package dev.olivine.server.commands.collections;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.value.MemberCollection;

/** Helps the commands whose remaining arguments name members of one collection. */
public final class MemberArguments {
    private static final int BATCH = 16;

    /** The word after the command's name and its key. */
    private static final int FIRST_WORD = 2;

    private MemberArguments() {}

    /**
     * Call this before reading each name. At the start of a batch of names it fetches their members
     * together, so that in a large collection their cache misses overlap.
     *
     * @param step the number of words from one name to the next
     */
    public static void prefetch(Call call, MemberCollection members, int step) {
        if (call.remaining() > 2 * step
                && members.gainsFromPrefetch()
                && (call.position() - FIRST_WORD) / step % BATCH == 0) {
            Request request = call.request();
            int first = call.position();
            members.prefetch(
                    Math.min(Math.ceilDiv(call.remaining(), step), BATCH),
                    i -> Arguments.word(request, first + i * step));
        }
    }

    /** Removes the members that the remaining arguments name, and returns how many were there. */
    public static int removeRest(Call call, MemberCollection members) {
        int removed = 0;
        while (call.hasNext()) {
            prefetch(call, members, 1);
            removed += members.remove(call.nextBytes()) ? 1 : 0;
        }
        return removed;
    }
}
