package dev.olivine.cluster.raft;

import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps a follower from taking entries faster than it applies them. Ratis holds every entry in
 * memory until then, and has no limit of its own. One thread at a time may use it.
 */
final class FollowerBackpressure {
    private static final long MAX_UNAPPLIED_BYTES = 16 << 20;
    private static final int OVERHEAD_BYTES = 1024;
    private static final Duration POLL = Duration.ofMillis(5);

    private record FollowerDelivery(long lastIndex, long bytes) {}

    private final Deque<FollowerDelivery> unapplied = new ArrayDeque<>();
    private long bytes;

    /** Passes an append to Ratis, or only its heartbeat if too many entries wait to be applied. */
    AppendEntriesReplyProto append(
            AppendEntriesRequestProto request, RaftServer server, RaftReplica replica)
            throws IOException {
        int count = request.getEntriesCount();
        if (count == 0) {
            return server.appendEntries(request);
        } else if (!awaitRoom(replica)) {
            AppendEntriesReplyProto reply =
                    server.appendEntries(request.toBuilder().clearEntries().build());
            // The leader assumes that this node has every entry before this index, and resends the
            // rest.
            return reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS
                    ? reply.toBuilder().setNextIndex(request.getEntries(0).getIndex()).build()
                    : reply;
        }
        AppendEntriesReplyProto reply = server.appendEntries(request);
        if (reply.getResult() == AppendEntriesReplyProto.AppendResult.SUCCESS) {
            replica.guard().noteAppended(TermIndex.valueOf(request.getEntries(count - 1)));
            unapplied.add(
                    new FollowerDelivery(
                            request.getEntries(count - 1).getIndex(),
                            (long) request.getSerializedSize() + OVERHEAD_BYTES));
            bytes += unapplied.getLast().bytes();
        }
        return reply;
    }

    private boolean awaitRoom(RaftReplica replica) {
        for (long polls = ClusterTimeouts.TICK.dividedBy(POLL);
                polls > 0 && !hasRoom(replica);
                polls--) {
            LockSupport.parkNanos(POLL.toNanos());
        }
        return hasRoom(replica);
    }

    private boolean hasRoom(RaftReplica replica) {
        long applied = replica.appliedIndex();
        while (!unapplied.isEmpty() && unapplied.getFirst().lastIndex() <= applied) {
            bytes -= unapplied.remove().bytes();
        }
        // Entries that are not committed yet may need the new ones to commit, so refusing would
        // deadlock.
        return bytes <= MAX_UNAPPLIED_BYTES || applied >= replica.commitIndex();
    }
}
