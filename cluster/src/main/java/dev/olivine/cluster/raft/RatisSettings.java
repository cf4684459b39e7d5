package dev.olivine.cluster.raft;

import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.RetryCache;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The settings in which Olivine departs from Ratis's defaults. */
final class RatisSettings {
    /** The most that one call carries, and so that one entry can be. */
    static final int MAX_ENTRY_BYTES = 4 << 20;

    private static final SizeInBytes SEGMENT = SizeInBytes.valueOf(4 << 20);

    private RatisSettings() {}

    /** Returns one replica's settings. The preferred leader starts the first election sooner. */
    static RaftProperties of(Path directory, ClusterTimeouts timeouts, boolean isPreferredLeader) {
        RaftProperties properties = new RaftProperties();
        RaftConfigKeys.Rpc.setType(properties, new RaftTransport.Type());
        RaftServerConfigKeys.setStorageDir(properties, List.of(directory.toFile()));

        Duration election = timeouts.election();
        Duration first = isPreferredLeader ? election.dividedBy(4) : election.multipliedBy(2);
        Rpc.setTimeoutMin(properties, time(election));
        Rpc.setTimeoutMax(properties, time(timeouts.longestElection()));
        Rpc.setFirstElectionTimeoutMin(properties, time(first));
        Rpc.setFirstElectionTimeoutMax(properties, time(first.plus(first.dividedBy(2))));
        Rpc.setSleepTime(properties, time(ClusterTimeouts.TICK));
        // A deposed leader may have the only log that can win, and would sit out ten seconds.
        LeaderElection.setLeaderStepDownWaitTime(properties, time(timeouts.longestElection()));
        // Ratis would close itself after a pause of a minute. A frozen node simply rejoins.
        RaftServerConfigKeys.setCloseThreshold(properties, time(Duration.ofDays(3650)));
        RaftServerConfigKeys.setStagingTimeout(properties, time(Duration.ofSeconds(90)));
        // No entry is ever submitted twice.
        RetryCache.setExpiryTime(properties, time(Duration.ofSeconds(1)));

        // With both off, the flush index that commits and acknowledges follows fdatasync.
        Log.setUnsafeFlushEnabled(properties, false);
        Log.setAsyncFlushEnabled(properties, false);
        // An entry that only records the commit index would double the syncs.
        Log.setLogMetadataEnabled(properties, false);
        // This feature orders overlapping appends at the cost of a thread hop, and ours never
        // overlap.
        Log.setAppendEntriesComposeEnabled(properties, false);
        Log.setSegmentSizeMax(properties, SEGMENT);
        Log.setPreallocatedSize(properties, SizeInBytes.valueOf(1 << 20));
        Log.setSegmentCacheNumMax(properties, 1);
        Log.setPurgeGap(properties, 1);
        Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES));
        Log.setWriteBufferSize(properties, SizeInBytes.valueOf(MAX_ENTRY_BYTES + Long.BYTES));
        Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf(1 << 20));
        return properties;
    }

    private static TimeDuration time(Duration duration) {
        return TimeDuration.valueOf(duration.toMillis(), TimeUnit.MILLISECONDS);
    }
}
