package dev.olivine.server.commands.sortedsets;

import dev.olivine.server.commands.collections.IndexRange;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.SortedSetValue;

import org.jspecify.annotations.Nullable;

/** The arguments of ZRANGE and its variants, from the key on. */
record ZrangeArguments(
        Key key,
        RangeBounds bounds,
        RangeBounds.RankRange range,
        boolean reversed,
        long offset,
        long limit,
        boolean withScores) {
    /**
     * Parses the arguments.
     *
     * @param fixed the kind of bounds that an older command such as ZRANGEBYSCORE implies, or null
     *     if the BYSCORE, BYLEX and REV options are allowed
     */
    static ZrangeArguments parse(
            Call call, @Nullable RangeBounds fixed, boolean fixedReversed, boolean stores) {
        Key key = call.nextKey();
        Bytes first = call.nextBytes();
        Bytes second = call.nextBytes();
        RangeBounds bounds = fixed;
        boolean reversed = fixedReversed;
        boolean withScores = false;
        long offset = 0;
        long limit = -1;
        while (call.hasNext()) {
            if (!stores && call.accept("WITHSCORES")) {
                withScores = true;
            } else if (call.remaining() >= 3 && call.accept("LIMIT")) {
                offset = call.nextLong();
                limit = call.nextLong();
            } else if (fixed == null && !reversed && call.accept("REV")) {
                reversed = true;
            } else if (bounds == null && call.accept("BYSCORE")) {
                bounds = RangeBounds.SCORE;
            } else if (bounds == null && call.accept("BYLEX")) {
                bounds = RangeBounds.LEX;
            } else {
                throw CommandException.syntax();
            }
        }
        bounds = bounds == null ? RangeBounds.RANK : bounds;
        if (limit != -1 && bounds == RangeBounds.RANK) {
            throw CommandException.error(
                    "syntax error, LIMIT is only supported in combination with either BYSCORE or"
                            + " BYLEX");
        } else if (withScores && bounds == RangeBounds.LEX) {
            throw CommandException.error(
                    "syntax error, WITHSCORES not supported in combination with BYLEX");
        }
        return new ZrangeArguments(
                key,
                bounds,
                bounds.parse(call, first, second, reversed),
                reversed,
                bounds == RangeBounds.RANK ? 0 : offset,
                limit,
                withScores);
    }

    IndexRange in(SortedSetValue set) {
        IndexRange ranks = range.in(set);
        if (offset < 0 || offset >= ranks.size()) {
            return IndexRange.EMPTY;
        }
        int count = (int) Math.min(ranks.size() - offset, limit < 0 ? Long.MAX_VALUE : limit);
        int from = reversed ? ranks.to() - (int) offset - count : ranks.from() + (int) offset;
        return new IndexRange(from, from + count);
    }
}
