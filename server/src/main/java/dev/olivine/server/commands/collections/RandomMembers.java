package dev.olivine.server.commands.collections;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.MemberCollection;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Picks random members for SRANDMEMBER, HRANDFIELD, ZRANDMEMBER and SPOP. */
public final class RandomMembers {
    /** The limit on a negative count, which the collection's size does not bound. */
    private static final int MAX_WITH_REPEATS = 10_000_000;

    public static final String LIMIT = "A negative count is at most 10 million.";

    // Estimated heap overhead for each member that is held temporarily in a map or in a list.
    private static final int DRAWN_BYTES = 128;
    private static final int LISTED_BYTES = 80;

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
            BiConsumer<Reply, Member> value) {
        Key key = call.nextKey();
        Reply reply = call.reply();
        if (!call.hasNext()) {
            Member member = lookup.apply(key).random();
            reply.bulkOrNil(member == null ? null : member.name());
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
        Iterable<Member> drawn =
                count < 0
                        ? withRepeats(call, members, -count)
                        : count >= members.size() ? members : distinct(call, members, count);
        int start = reply.size();
        int written = 0;
        for (Member member : drawn) {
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

    /** Returns up to {@code count} distinct members, chosen uniformly. */
    public static List<Member> distinct(Call call, MemberCollection members, long count) {
        int wanted = (int) Math.min(count, members.size());

        if (3L * wanted < members.size()) {
            call.memory().spend((long) DRAWN_BYTES * wanted);
            Map<Bytes, Member> drawn = LinkedHashMap.newLinkedHashMap(wanted);
            Iterator<Member> draws = members.draws();
            // Only a hash whose fields have mostly expired runs out of attempts. It falls back to
            // the shuffle below.
            for (long left = 100 + 4L * wanted;
                    left > 0 && drawn.size() < wanted && draws.hasNext();
                    left--) {
                Member member = draws.next();
                drawn.put(member.name(), member);
            }
            if (drawn.size() == wanted) {
                return List.copyOf(drawn.values());
            }
        }
        call.memory().spend((long) LISTED_BYTES * members.size());
        List<Member> all = new ArrayList<>();
        members.forEach(all::add);
        if (wanted < all.size()) {
            Collections.shuffle(all, members.randomGenerator());
        }
        return all.subList(0, Math.min(wanted, all.size()));
    }

    private static Iterable<Member> withRepeats(Call call, MemberCollection members, long count) {
        Iterator<Member> draws = members.draws();
        if (!draws.hasNext()) {
            return List.of();
        } else if (count > MAX_WITH_REPEATS) {
            throw CommandException.error(
                    "value is out of range, a negative count is at most " + MAX_WITH_REPEATS);
        }
        call.memory().requireForReply(count * FRAMING_BYTES);
        return () -> Stream.generate(draws::next).limit(count).iterator();
    }
}
