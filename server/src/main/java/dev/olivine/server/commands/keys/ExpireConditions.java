package dev.olivine.server.commands.keys;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.value.Entry;

/** The options that make a new deadline depend on the old one. */
public record ExpireConditions(boolean nx, boolean xx, boolean gt, boolean lt) {
    /** Reads the words up to a position. */
    public static ExpireConditions parse(Call call, int end) {
        boolean nx = false;
        boolean xx = false;
        boolean gt = false;
        boolean lt = false;
        while (call.position() < end) {
            if (call.accept("NX")) {
                nx = true;
            } else if (call.accept("XX")) {
                xx = true;
            } else if (call.accept("GT")) {
                gt = true;
            } else if (call.accept("LT")) {
                lt = true;
            } else {
                throw CommandException.error("Unsupported option " + call.nextText());
            }
        }
        if (nx && (xx || gt || lt)) {
            throw CommandException.error(
                    "NX and XX, GT or LT options at the same time are not compatible");
        } else if (gt && lt) {
            throw CommandException.error("GT and LT options at the same time are not compatible");
        }
        return new ExpireConditions(nx, xx, gt, lt);
    }

    /** What does not expire counts as having the latest deadline of all. */
    public boolean allow(long old, long deadline) {
        if (old == Entry.NO_DEADLINE) {
            return !xx && !gt;
        }
        return !nx && (!gt || deadline > old) && (!lt || deadline < old);
    }
}
