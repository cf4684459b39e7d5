package dev.olivine.server.commands.sortedsets;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;

/** The options of ZADD. */
record ZaddOptions(
        boolean onlyNew,
        boolean onlyOld,
        boolean onlyHigher,
        boolean onlyLower,
        boolean countsChanged,
        boolean increments) {
    /** Reads the options, and checks that one or more score-member pairs follow. */
    static ZaddOptions parse(Call call, boolean incrementsAnyway) {
        boolean nx = false;
        boolean xx = false;
        boolean gt = false;
        boolean lt = false;
        boolean ch = false;
        boolean incr = incrementsAnyway;
        for (int before = -1; before != call.position() && startsWithLetter(call); ) {
            before = call.position();
            nx |= call.accept("NX");
            xx |= call.accept("XX");
            gt |= call.accept("GT");
            lt |= call.accept("LT");
            ch |= call.accept("CH");
            incr |= call.accept("INCR");
        }
        if (!call.hasNext() || call.remaining() % 2 != 0) {
            throw CommandException.syntax();
        } else if (nx && xx) {
            throw CommandException.error("XX and NX options at the same time are not compatible");
        } else if ((gt && lt) || (nx && (gt || lt))) {
            throw CommandException.error(
                    "GT, LT, and/or NX options at the same time are not compatible");
        } else if (incr && call.remaining() > 2) {
            throw CommandException.error("INCR option supports a single increment-element pair");
        }
        return new ZaddOptions(nx, xx, gt, lt, ch, incr);
    }

    /** Takes the score that a member has, or NaN if it is new, and the one that it would get. */
    boolean allow(double old, double score) {
        if (Double.isNaN(old)) {
            return !onlyOld;
        }
        return !onlyNew && (!onlyHigher || score > old) && (!onlyLower || score < old);
    }

    /** Tells a score from an option at a glance, mostly, since few requests have any. */
    private static boolean startsWithLetter(Call call) {
        Request request = call.request();
        return call.hasNext()
                && request.length(call.position()) > 0
                && request.data()[request.offset(call.position())] >= 'A';
    }
}
