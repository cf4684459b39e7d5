package dev.olivine.server.commands.sortedsets;

import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

/** A member of a {@link ZsetCombination}'s result, with its score so far. */
final class ScoredMember {
    /** Estimated heap overhead for each, with its name's view and its place in a map and a list. */
    static final int HEAP_BYTES = 128;

    final Bytes name;
    double score;

    ScoredMember(Bytes name, double score) {
        this.name = name;
        this.score = score;
    }

    /** Orders as a sorted set does, where minus zero equals zero. */
    static int compare(ScoredMember a, ScoredMember b) {
        return a.score == b.score ? a.name.compareTo(b.name) : a.score < b.score ? -1 : 1;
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
