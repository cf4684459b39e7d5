package dev.olivine.cluster.raft;

import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.raftlog.RaftLogBase;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.util.AutoCloseableLock;
import org.apache.ratis.util.AwaitToRun;

import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.concurrent.CompletableFuture;

/** What Olivine needs of Ratis's log, and no public call offers. It is written for Ratis 3.3.0. */
final class LogInternals {
    private LogInternals() {}

    /**
     * Has Ratis drop a segment from memory soon, if it keeps too many.
     *
     * <p>While a follower lags, Ratis drops one segment for each that it starts or loads. It misses
     * its turn whenever two of those coincide, and never makes up for that, so the heap would grow
     * with the lag.
     */
    static void trimCache(RaftLog log) {
        ((AwaitToRun) field(log, "cacheEviction")).signal();
    }

    /**
     * Closes the segment that is being written, as Ratis does when it installs a snapshot. Only a
     * closed one can be deleted. The next entry begins another.
     */
    static void closeSegment(RaftLog log) {
        try (AutoCloseableLock _ = ((RaftLogBase) log).writeLock()) {
            Object cache = field(log, "cache");
            Object open = field(cache, "openSegment");
            if (open != null && log.isOpened()) {
                call(field(log, "fileLogWorker"), "closeLogSegment", LogSegment.class, open);
                call(cache, "rollOpenSegment", boolean.class, false);
            }
        }
    }

    /**
     * Deletes the closed segments that end at or before an index. The public call ignores an index
     * that it has been given before, even if a segment has been closed since.
     */
    static CompletableFuture<?> purge(RaftLog log, long index) {
        return (CompletableFuture<?>) call(log, "purgeImpl", long.class, index);
    }

    private static Object field(Object owner, String name) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return field.get(owner);
        } catch (ReflectiveOperationException e) {
            throw otherVersion(e);
        }
    }

    private static Object call(Object owner, String name, Class<?> type, Object argument) {
        try {
            Method method = owner.getClass().getDeclaredMethod(name, type);
            method.setAccessible(true);
            return method.invoke(owner, argument);
        } catch (InvocationTargetException e) {
            throw new IllegalStateException("Ratis has failed in " + name, e.getCause());
        } catch (ReflectiveOperationException e) {
            throw otherVersion(e);
        }
    }

    private static LinkageError otherVersion(ReflectiveOperationException cause) {
        return new LinkageError("this Ratis is not the one that Olivine was built with", cause);
    }
}
