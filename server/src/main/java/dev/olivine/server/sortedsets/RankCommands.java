package dev.olivine.server.sortedsets;

import static dev.olivine.server.command.Command.read;
import static dev.olivine.server.command.Command.write;
import static dev.olivine.server.command.KeyUse.OVERWRITE;
import static dev.olivine.server.command.KeyUse.READ;
import static dev.olivine.server.command.KeyUse.REMOVE;

import dev.olivine.server.collections.Span;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.Command;
import dev.olivine.server.command.Family;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Key;
import dev.olivine.storage.Member;
import dev.olivine.storage.SortedSetValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The commands that read, count, store or remove a range of a sorted set. */
public final class RankCommands {
    private static final String ANY_RANGE = "[BYSCORE | BYLEX] [REV] [LIMIT offset count]";
    private static final String NEGATIVE_OFFSET =
            "A negative offset selects nothing from a large set either.";

    private RankCommands() {}

    public static Family family() {
        return new Family(
                "sorted-set",
                reader("zrange key start stop " + ANY_RANGE + " [WITHSCORES]")
                        .summary("Returns the members between two ranks, scores or names.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, null, false)),
                reader("zrevrange key start stop [WITHSCORES]")
                        .summary("Returns the members between two ranks, from the highest.")
                        .runs(call -> range(call, Bounds.RANK, true)),
                reader("zrangebyscore key min max [WITHSCORES] [LIMIT offset count]")
                        .summary("Returns the members between two scores.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, Bounds.SCORE, false)),
                reader("zrevrangebyscore key max min [WITHSCORES] [LIMIT offset count]")
                        .summary("Returns the members between two scores, from the highest.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, Bounds.SCORE, true)),
                reader("zrangebylex key min max [LIMIT offset count]")
                        .summary("Returns the members between two names.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, Bounds.LEX, false)),
                reader("zrevrangebylex key max min [LIMIT offset count]")
                        .summary("Returns the members between two names, from the highest.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(call -> range(call, Bounds.LEX, true)),
                ScoreCommands.sorted(
                                write("zrangestore destination source start stop " + ANY_RANGE))
                        .minArity(5)
                        .key(OVERWRITE)
                        .key(READ)
                        .grows()
                        .summary("Stores the members between two ranks, scores or names.")
                        .differs(NEGATIVE_OFFSET)
                        .runs(RankCommands::store),
                reader("zcount key min max")
                        .arity(4)
                        .fast()
                        .summary("Counts the members between two scores.")
                        .runs(call -> count(call, Bounds.SCORE)),
                reader("zlexcount key min max")
                        .arity(4)
                        .fast()
                        .summary("Counts the members between two names.")
                        .runs(call -> count(call, Bounds.LEX)),
                remover("zremrangebyrank key start stop")
                        .summary("Removes the members between two ranks.")
                        .runs(call -> remove(call, Bounds.RANK)),
                remover("zremrangebyscore key min max")
                        .summary("Removes the members between two scores.")
                        .runs(call -> remove(call, Bounds.SCORE)),
                remover("zremrangebylex key min max")
                        .summary("Removes the members between two names.")
                        .runs(call -> remove(call, Bounds.LEX)));
    }

    private static Command.Builder reader(String usage) {
        return ScoreCommands.sorted(read(usage)).minArity(4).key(READ);
    }

    private static Command.Builder remover(String usage) {
        return ScoreCommands.sorted(write(usage)).arity(4).key(REMOVE);
    }

    private static void range(Call call, @Nullable Bounds bounds, boolean reversed) {
        Selection selection = Selection.parse(call, bounds, reversed, false);
        SortedSetValue set = call.db().reading().sortedSet(selection.key());
        Span span = selection.in(set);
        Reply reply = call.reply();
        reply.array(selection.withScores() ? reply.lengthOfPairs(span.size()) : span.size());
        Iterator<Member> members = set.range(span.from(), span.to(), selection.reversed());
        while (members.hasNext()) {
            Scored.of(members.next()).writeTo(reply, selection.withScores());
        }
    }

    private static void store(Call call) {
        Key destination = call.nextKey();
        Selection selection = Selection.parse(call, null, false, true);
        SortedSetValue set = call.db().reading().sortedSet(selection.key());
        Span span = selection.in(set);
        call.spend((long) Scored.HEAP_BYTES * span.size());
        List<Scored> members = new ArrayList<>(span.size());
        set.range(span.from(), span.to(), selection.reversed())
                .forEachRemaining(member -> members.add(Scored.of(member)));
        int known = selection.bounds() == Bounds.RANK ? span.size() : 0;
        Scored.store(call, destination, members, stored -> stored.expect(known, 0));
    }

    private static void count(Call call, Bounds bounds) {
        Key key = call.nextKey();
        Bounds.Range range = bounds.parse(call, call.nextBytes(), call.nextBytes(), false);
        call.reply().integer(range.in(call.db().reading().sortedSet(key)).size());
    }

    private static void remove(Call call, Bounds bounds) {
        Key key = call.nextKey();
        Bounds.Range range = bounds.parse(call, call.nextBytes(), call.nextBytes(), false);
        SortedSetValue set = call.db().changing().sortedSet(key);
        Span span = range.in(set);
        set.removeRange(span.from(), span.to());
        call.reply().integer(span.size());
    }
}
