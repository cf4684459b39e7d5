package dev.olivine.cluster.raft;

import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.AwaitToRun;

import java.lang.reflect.Field;

/**
 * The segments of a group's log that Ratis keeps in memory.
 *
 * <p>While a follower lags, Ratis drops one segment for each that it starts or loads. It misses its
 * turn whenever two of those coincide, and never makes up for that, so the heap would grow with the
 * lag. No public call gives it another turn.
 */
final class LogCache {
    private LogCache() {}

    /** Has Ratis drop a segment soon, if it keeps too many. */
    static void trim(RaftLog log) {
        try {
            Field eviction = log.getClass().getDeclaredField("cacheEviction");
            eviction.setAccessible(true);
            ((AwaitToRun) eviction.get(log)).signal();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this Ratis is not the one that Olivine was built with", e);
        }
    }
}
