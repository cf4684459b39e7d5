package dev.olivine.server.commands.sortedsets;

import dev.olivine.protocol.Doubles;
import dev.olivine.server.commands.collections.IndexRange;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.SortedSetValue;

/** The three ways to bound a range of a sorted set. Each resolves to a range of ranks. */
enum RangeBounds {
    RANK,
    SCORE,
    LEX;

    /** A parsed pair of bounds, which resolves to ranks once the sorted set is known. */
    interface RankRange {
        IndexRange in(SortedSetValue set);
    }

    /** One parsed bound, which resolves to the number of members that come before it. */
    private interface Bound {
        int in(SortedSetValue set);
    }

    /**
     * Parses two bounds.
     *
     * @param reversed whether the higher bound comes first or, for ranks, whether they count from
     *     the highest score
     */
    RankRange parse(Call call, Bytes first, Bytes second, boolean reversed) {
        if (this == RANK) {
            long start = Arguments.parseLong(first);
            long stop = Arguments.parseLong(second);
            return set -> {
                IndexRange ranks = IndexRange.ofIndexes(start, stop, set.size());
                return reversed
                        ? new IndexRange(set.size() - ranks.to(), set.size() - ranks.from())
                        : ranks;
            };
        }
        Bound low = parseBound(call, reversed ? second : first, false);
        Bound high = parseBound(call, reversed ? first : second, true);
        return set -> IndexRange.between(low.in(set), high.in(set));
    }

    private Bound parseBound(Call call, Bytes text, boolean upper) {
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
            // Redis accepts a hexadecimal bound, which Valkey refuses, and writes it unchanged to
            // its log.
            return call.isReplaying() && text.toString().matches("[-+]?0[xX].+")
                    ? Doubles.parseAsRedis(text.array(), text.offset(), text.length())
                    : Doubles.parseBound(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            throw CommandException.error("min or max is not a float");
        }
    }
}
