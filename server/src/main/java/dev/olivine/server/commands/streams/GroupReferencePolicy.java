package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;

import org.jspecify.annotations.Nullable;

/** What to do about entries that are to be deleted, and that a consumer group still needs. */
enum GroupReferencePolicy {
    /** Deletes the entries, and leaves them in the groups' pending lists. */
    KEEPREF,
    /** Deletes the entries, and removes them from the groups' pending lists. */
    DELREF,
    /** Deletes only entries that every group has read and acknowledged. */
    ACKED;

    static final String USAGE = "[KEEPREF | DELREF | ACKED]";

    private static final GroupReferencePolicy[] ALL = values();

    /** Consumes the next argument if it names a policy, and otherwise returns null. */
    static @Nullable GroupReferencePolicy accept(Call call) {
        for (GroupReferencePolicy each : ALL) {
            if (call.accept(each.name())) {
                return each;
            }
        }
        return null;
    }
}
