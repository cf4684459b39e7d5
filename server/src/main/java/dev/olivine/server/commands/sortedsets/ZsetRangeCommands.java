package dev.olivine.server.commands.sortedsets;

import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.REMOVE;

import dev.olivine.server.commands.collections.IndexRange;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SortedSetValue;

import org.jspecify.annotations.Nullable;

/** The commands that read, count, store or remove a range of a sorted set. */
public final class ZsetRangeCommands {
    private static final String ANY_RANGE = "[BYSCORE | BYLEX] [REV] [LIMIT offset count]";
    private static final String NEGATIVE_OFFSET =
            "A negative offset selects nothing from a large set either.";

    private ZsetRangeCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "sorted-set",
                reader("zrange key start stop " + ANY_RANGE + " [WITHSCORES]")
                        .summary("Returns the members between two ranks, scores or names.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, null, false)),
                reader("zrevrange key start stop [WITHSCORES]")
                        .summary("Returns the members between two ranks, from the highest.")
                        .runs(call -> range(call, RangeBounds.RANK, true)),
                reader("zrangebyscore key min max [WITHSCORES] [LIMIT offset count]")
                        .summary("Returns the members between two scores.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, RangeBounds.SCORE, false)),
                reader("zrevrangebyscore key max min [WITHSCORES] [LIMIT offset count]")
                        .summary("Returns the members between two scores, from the highest.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, RangeBounds.SCORE, true)),
                reader("zrangebylex key min max [LIMIT offset count]")
                        .summary("Returns the members between two names.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, RangeBounds.LEX, false)),
                reader("zrevrangebylex key max min [LIMIT offset count]")
                        .summary("Returns the members between two names, from the highest.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, RangeBounds.LEX, true)),
                ZsetMemberCommands.sorted(
                                write("zrangestore destination source start stop " + ANY_RANGE))
                        .minArity(5)
                        .key(OVERWRITE)
                        .key(READ)
                        .grows()
                        .summary("Stores the members between two ranks, scores or names.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(ZsetRangeCommands::store),
                reader("zcount key min max")
                        .arity(4)
                        .fast()
                        .summary("Counts the members between two scores.")
                        .runs(call -> count(call, RangeBounds.SCORE)),
                reader("zlexcount key min max")
                        .arity(4)
                        .fast()
                        .summary("Counts the members between two names.")
                        .runs(call -> count(call, RangeBounds.LEX)),
                remover("zremrangebyrank key start stop")
                        .summary("Removes the members between two ranks.")
                        .runs(call -> remove(call, RangeBounds.RANK)),
                remover("zremrangebyscore key min max")
                        .summary("Removes the members between two scores.")
                        .runs(call -> remove(call, RangeBounds.SCORE)),
                remover("zremrangebylex key min max")
                        .summary("Removes the members between two names.")
                        .runs(call -> remove(call, RangeBounds.LEX)));
    }

    private static CommandBuilder reader(String usage) {
        return ZsetMemberCommands.sorted(read(usage)).minArity(4).key(READ);
    }

    private static CommandBuilder remover(String usage) {
        return ZsetMemberCommands.sorted(write(usage)).arity(4).key(REMOVE).neverGrows();
    }

    private static void range(Call call, @Nullable RangeBounds bounds, boolean reversed) {
        ZrangeArguments arguments = ZrangeArguments.parse(call, bounds, reversed, false);
        SortedSetValue set = call.db().reading().sortedSet(arguments.key());
        IndexRange ranks = arguments.in(set);
        Reply reply = call.reply();
        reply.array(arguments.withScores() ? reply.lengthOfPairs(ranks.size()) : ranks.size());
        MemberCursor member = set.cursor(ranks.from(), ranks.to(), arguments.reversed());
        if (!arguments.withScores()) {
            reply.names(member);
            return;
        }
        while (member.next()) {
            reply.pair();
            reply.bulk(member.name());
            reply.score(member.score());
        }
    }

    private static void store(Call call) {
        Key destination = call.nextKey();
        ZrangeArguments arguments = ZrangeArguments.parse(call, null, false, true);
        SortedSetValue set = call.db().reading().sortedSet(arguments.key());
        IndexRange ranks = arguments.in(set);
        SortedSetValue result = call.db().overwriting().sortedSet(destination);
        result.expect(arguments.bounds() == RangeBounds.RANK ? ranks.size() : 0, 0);
        result.beginFilling();
        for (MemberCursor member = set.cursor(ranks.from(), ranks.to(), false); member.next(); ) {
            call.memory().spendOnCopy(member.name().maxLength(), ZsetAlgebraCommands.STORED_BYTES);
            result.add(member);
        }
        ZsetAlgebraCommands.finishStoring(call, destination, result);
    }

    private static void count(Call call, RangeBounds bounds) {
        Key key = call.nextKey();
        RangeBounds.RankRange range = bounds.parse(call, call.nextBytes(), call.nextBytes(), false);
        call.reply().integer(range.in(call.db().reading().sortedSet(key)).size());
    }

    private static void remove(Call call, RangeBounds bounds) {
        Key key = call.nextKey();
        RangeBounds.RankRange range = bounds.parse(call, call.nextBytes(), call.nextBytes(), false);
        SortedSetValue set = call.db().changing().sortedSet(key);
        IndexRange ranks = range.in(set);
        set.removeRange(ranks.from(), ranks.to());
        call.reply().integer(ranks.size());
    }
}
