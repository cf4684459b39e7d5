package dev.olivine.server.sortedsets;

import dev.olivine.server.collections.Span;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.SortedSetValue;

import org.jspecify.annotations.Nullable;

/** The arguments of ZRANGE and its kin, from the key on. */
record Selection(
        Key key,
        Bounds bounds,
        Bounds.Range range,
        boolean reversed,
        long offset,
        long limit,
        boolean withScores) {
    /**
     * Reads them.
     *
     * @param fixed the bounds of an older command, which takes neither BYSCORE, BYLEX nor REV
     */
    static Selection parse(
            Call call, @Nullable Bounds fixed, boolean fixedReversed, boolean stores) {
        Key key = call.nextKey();
        Bytes first = call.nextBytes();
        Bytes second = call.nextBytes();
        Bounds bounds = fixed;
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
                bounds = Bounds.SCORE;
            } else if (bounds == null && call.accept("BYLEX")) {
                bounds = Bounds.LEX;
            } else {
                throw CommandException.syntax();
            }
        }
        bounds = bounds == null ? Bounds.RANK : bounds;
        if (limit != -1 && bounds == Bounds.RANK) {
            throw CommandException.error(
                    "syntax error, LIMIT is only supported in combination with either BYSCORE or"
                            + " BYLEX");
        } else if (withScores && bounds == Bounds.LEX) {
            throw CommandException.error(
                    "syntax error, WITHSCORES not supported in combination with BYLEX");
        }
        return new Selection(
                key,
                bounds,
                bounds.parse(call, first, second, reversed),
                reversed,
                bounds == Bounds.RANK ? 0 : offset,
                limit,
                withScores);
    }

    Span in(SortedSetValue set) {
        Span span = range.in(set);
        if (offset < 0 || offset >= span.size()) {
            return Span.EMPTY;
        }
        int count = (int) Math.min(span.size() - offset, limit < 0 ? Long.MAX_VALUE : limit);
        int from = reversed ? span.to() - (int) offset - count : span.from() + (int) offset;
        return new Span(from, from + count);
    }
}
