package dev.olivine.server.commands.sortedsets;

import dev.olivine.protocol.Doubles;
import dev.olivine.server.commands.collections.IndexRange;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.SortedSetValue;

/** The three ways to give a range of a sorted set. Each comes down to a span of ranks. */
enum RangeBounds {
    RANK,
    SCORE,
    LEX;

    /** The members between two bounds that have been read. */
    interface Range {
        IndexRange in(SortedSetValue set);
    }

    /** How many members come before a bound. */
    private interface Cut {
        int in(SortedSetValue set);
    }

    /**
     * Reads two bounds.
     *
     * @param reversed whether the higher one comes first, or ranks count from the highest score
     */
    Range parse(Call call, Bytes first, Bytes second, boolean reversed) {
        if (this == RANK) {
            long start = Call.parseLong(first);
            long stop = Call.parseLong(second);
            return set -> {
                IndexRange span = IndexRange.ofIndexes(start, stop, set.size());
                return reversed
                        ? new IndexRange(set.size() - span.to(), set.size() - span.from())
                        : span;
            };
        }
        Cut low = cut(call, reversed ? second : first, false);
        Cut high = cut(call, reversed ? first : second, true);
        return set -> IndexRange.between(low.in(set), high.in(set));
    }

    private Cut cut(Call call, Bytes text, boolean upper) {
        int sign = text.length() == 0 ? 0 : text.at(0);
        boolean open = sign == '(';
        if (this == SCORE) {
            double score = score(call, open ? text.slice(1, text.length()) : text);
            return set -> set.countBelow(score, open != upper);
        } else if ((sign == '-' || sign == '+') && text.length() == 1) {
            return set -> sign == '-' ? 0 : set.size();
        } else if (!open && sign != '[') {
            throw CommandException.error("min or max not valid string range item");
        }
        return set -> set.countBelow(text.slice(1, text.length()), open != upper);
    }

    private static double score(Call call, Bytes text) {
        try {
            // Redis takes a hexadecimal bound, which Valkey refuses, and logs it as it came.
            return call.keyspace().isReplaying() && text.toString().matches("[-+]?0[xX].+")
                    ? Doubles.parseAsRedis(text.array(), text.offset(), text.length())
                    : Doubles.parseBound(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            throw CommandException.error("min or max is not a float");
        }
    }
}
