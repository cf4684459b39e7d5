package dev.olivine.server.commands.keys;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.value.Entry;

/** The NX, XX, GT and LT options, which make a new deadline conditional on the old one. */
public record ExpireConditions(boolean nx, boolean xx, boolean gt, boolean lt) {
    /** Reads options up to, but not including, the argument at index {@code end}. */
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

    /** Returns whether {@code deadline} may replace {@code old}. No deadline counts as infinity. */
    public boolean allow(long old, long deadline) {
        if (old == Entry.NO_DEADLINE) {
            return !xx && !gt;
        }
        return !nx && (!gt || deadline > old) && (!lt || deadline < old);
    }
}
