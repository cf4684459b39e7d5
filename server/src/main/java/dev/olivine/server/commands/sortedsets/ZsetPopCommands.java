package dev.olivine.server.commands.sortedsets;

import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_DELETE;

import dev.olivine.protocol.Integers;
import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.commands.collections.MultiPopArguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SortedSetValue;

import java.util.List;

/** The commands that pop from a sorted set. {@link BlockingZsetCommands} reuses these pops. */
public final class ZsetPopCommands {
    private static final Bytes ZPOPMIN = Bytes.of("ZPOPMIN");
    private static final Bytes ZPOPMAX = Bytes.of("ZPOPMAX");

    private ZsetPopCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "sorted-set",
                popper("zpopmin")
                        .summary("Removes and returns the members with the lowest scores.")
                        .runs(call -> pop(call, true)),
                popper("zpopmax")
                        .summary("Removes and returns the members with the highest scores.")
                        .runs(call -> pop(call, false)),
                ZsetMemberCommands.sorted(write("zmpop numkeys key... <MIN | MAX> [COUNT count]"))
                        .minArity(4)
                        .keys(new KeySpec.Counted(READ_AND_DELETE, 2, 1))
                        .neverGrows()
                        .summary("Pops from the first of some sorted sets that has members.")
                        .runs(ZsetPopCommands::popMany));
    }

    /**
     * Pops from the first non-empty sorted set, replies as BZPOPMIN does, and logs a ZPOPMIN or
     * ZPOPMAX. Returns false, without replying, if every sorted set is empty.
     */
    static boolean popOne(Call call, List<Key> keys, boolean lowest) {
        return popFirst(call, new MultiPopArguments(keys, lowest, 1), false);
    }

    /** Like {@link #popOne}, but pops several members and replies as ZMPOP does. */
    static boolean popMany(Call call, MultiPopArguments pop) {
        return popFirst(call, pop, true);
    }

    private static CommandBuilder popper(String name) {
        return ZsetMemberCommands.sorted(write(name + " key [count]"))
                .minArity(2)
                .key(READ_AND_DELETE)
                .fast()
                .neverGrows();
    }

    private static void pop(Call call, boolean lowest) {
        Key key = call.nextKey();
        if (call.remaining() > 1) {
            throw CommandException.syntax();
        }
        boolean nested = call.hasNext() && call.reply().version() == 3;
        long wanted = call.hasNext() ? CountArguments.nextNotNegative(call) : 1;
        SortedSetValue set = call.db().changing().sortedSet(key);
        int count = (int) Math.min(wanted, set.size());
        call.reply().array(nested ? count : 2 * count);
        take(call, set, lowest, count, nested);
    }

    private static void popMany(Call call) {
        if (!popMany(call, MultiPopArguments.parse(call, "MIN", "MAX"))) {
            call.reply().nilArray();
        }
    }

    private static boolean popFirst(Call call, MultiPopArguments pop, boolean nested) {
        for (Key key : pop.keys()) {
            SortedSetValue set = call.db().changing().sortedSet(key);
            int count = (int) Math.min(pop.count(), set.size());
            if (count > 0) {
                call.reply().array(nested ? 2 : 3);
                call.reply().bulk(key);
                if (nested) {
                    call.reply().array(count);
                }
                take(call, set, pop.fromFirst(), count, nested);
                call.effects()
                        .logAs(
                                pop.fromFirst() ? ZPOPMIN : ZPOPMAX,
                                key,
                                Bytes.of(Integers.toBytes(count)));
                return true;
            }
        }
        return false;
    }

    private static void take(
            Call call, SortedSetValue set, boolean lowest, int count, boolean nested) {
        int from = lowest ? 0 : set.size() - count;
        Reply reply = call.reply();
        for (MemberCursor member = set.cursor(from, from + count, !lowest); member.next(); ) {
            if (nested) {
                reply.array(2);
            }
            reply.bulk(member.name());
            reply.score(member.score());
        }
        call.memory().requireReplyFits();
        call.events().name(lowest ? "zpopmin" : "zpopmax");
        set.removeRange(from, from + count);
    }
}
