package dev.olivine.server.commands.sortedsets;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.SortedSetValue;

import java.util.List;
import java.util.function.Consumer;

/** A member and its score in the result of a sorted-set command. */
record ScoredMember(Bytes name, double score) {
    /** Estimated heap overhead for each member, in a Java collection and in the stored set. */
    static final int HEAP_BYTES = 160;

    static ScoredMember of(Member member) {
        return new ScoredMember(member.name(), member.score());
    }

    /**
     * Replaces the destination key with a sorted set of these members, and replies with their
     * number.
     *
     * @param expect gives the new set the size hint that Valkey would, which decides its encoding
     */
    static void store(
            Call call,
            Key destination,
            List<ScoredMember> members,
            Consumer<SortedSetValue> expect) {
        members.forEach(member -> call.memory().spend(member.name.length()));
        if (members.isEmpty()) {
            call.db().delete(destination);
        }
        SortedSetValue stored = call.db().overwriting().sortedSet(destination);
        expect.accept(stored);
        members.forEach(member -> stored.add(member.name, member.score));
        call.reply().integer(members.size());
    }

    void writeTo(Reply reply, boolean withScore) {
        if (withScore) {
            reply.pair();
        }
        reply.bulk(name);
        if (withScore) {
            reply.score(score);
        }
    }
}
