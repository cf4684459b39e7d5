package dev.olivine.server.commands.collections;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;

import org.jspecify.annotations.Nullable;

import java.util.function.BiConsumer;
import java.util.function.Function;

/** Picks random members for SRANDMEMBER, HRANDFIELD and ZRANDMEMBER. */
public final class RandomMembers {
    /** The limit on a negative count, which the collection's size does not bound. */
    private static final int MAX_WITH_REPEATS = 10_000_000;

    public static final String LIMIT = "A negative count is at most 10 million.";

    private static final int FRAMING_BYTES = 16;

    private RandomMembers() {}

    /**
     * Runs SRANDMEMBER, HRANDFIELD or ZRANDMEMBER.
     *
     * @param option the keyword that asks for values too, or null if the command has none
     * @param value writes a member's value or score to the reply
     */
    public static void reply(
            Call call,
            Function<Key, MemberCollection> lookup,
            @Nullable String option,
            BiConsumer<Reply, MemberCursor> value) {
        Key key = call.nextKey();
        Reply reply = call.reply();
        if (!call.hasNext()) {
            MemberCursor member = lookup.apply(key).random(1);
            reply.elementOrNil(member.next() ? member.name() : null);
            return;
        } else if (option == null && call.remaining() > 1) {
            throw CommandException.syntax();
        }
        long count = CountArguments.nextSigned(call);
        boolean withValues = option != null && call.accept(option);
        call.expectEnd();
        if (withValues && Math.abs(count) > Long.MAX_VALUE / 2) {
            throw CommandException.error("value is out of range");
        }
        MemberCollection members = lookup.apply(key);
        MemberCursor member =
                count < 0 ? withRepeats(call, members, -count) : members.distinctRandom(count);
        int start = reply.size();
        int written = 0;
        while (member.next()) {
            if (withValues) {
                reply.pair();
            }
            reply.bulk(member.name());
            if (withValues) {
                value.accept(reply, member);
            }
            call.memory().requireReplyFits();
            written++;
        }
        reply.wrapInArray(start, withValues ? reply.lengthOfPairs(written) : written);
    }

    private static MemberCursor withRepeats(Call call, MemberCollection members, long count) {
        if (!members.random(1).next()) {
            return members.random(0);
        } else if (count > MAX_WITH_REPEATS) {
            throw CommandException.error(
                    "value is out of range, a negative count is at most " + MAX_WITH_REPEATS);
        }
        call.memory().requireForReply(count * FRAMING_BYTES);
        return members.random(count);
    }
}
