package dev.olivine.cluster.raft;

import dev.olivine.cluster.plan.ClusterMember;

import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What a leader knows of its followers, through the appenders with which Ratis feeds them. */
public final class Followers {
    private final Map<RaftPeerId, LogAppender> appenders = new ConcurrentHashMap<>();
    private final ClusterTimeouts timeouts;

    Followers(ClusterTimeouts timeouts) {
        this.timeouts = timeouts;
    }

    /** Wakes the appenders' threads, because Ratis can miss the signal for a new entry. */
    public void wakeAppenders() {
        running().forEach(LogAppender::notifyLogAppender);
    }

    /** Tells the followers the commit index now, instead of with the next heartbeat. */
    public void announceCommit() {
        running().forEach(LogAppender::triggerHeartbeat);
    }

    /** Returns how many followers have synced the log up to an index. */
    public long countAt(long index) {
        return all().filter(follower -> follower.getMatchIndex() >= index).count();
    }

    /** Returns whether a node has the log up to an index, and still answers. */
    public boolean isAt(ClusterMember node, long index) {
        return answeringWithin(timeouts.election())
                .anyMatch(
                        follower ->
                                follower.getId().toString().equals(node.id())
                                        && follower.getMatchIndex() >= index);
    }

    /** Returns the last entry that every follower which still answers has. */
    public long slowestIndex() {
        return answeringWithin(timeouts.call())
                .mapToLong(FollowerInfo::getMatchIndex)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    void add(LogAppender appender) {
        appenders.put(appender.getFollowerId(), appender);
    }

    boolean anyHas(long index) {
        for (LogAppender appender : appenders.values()) {
            if (appender.getFollower().getMatchIndex() >= index) {
                return true;
            }
        }
        return false;
    }

    /**
     * A follower that accepts a heartbeat has the entry that it names. Ratis overlooks that, and so
     * after a lost answer would think the follower behind until the group's next write.
     */
    void noteMatch(AppendEntriesRequestProto heartbeat) {
        LogAppender appender = senderOf(heartbeat);
        if (appender != null
                && appender.getFollower().updateMatchIndex(heartbeat.getPreviousLog().getIndex())) {
            appender.getLeaderState().onFollowerSuccessAppendEntries(appender.getFollower());
        }
    }

    /**
     * Ratis never lowers what it thinks that a follower has. One that has lost entries would go on
     * counting toward commits, and would never be sent them again.
     */
    void noteMismatch(AppendEntriesRequestProto request, long nextIndex) {
        LogAppender appender = senderOf(request);
        if (appender != null && nextIndex <= appender.getFollower().getMatchIndex()) {
            // No other call lowers the match index. Ratis then uses the follower's next index.
            appender.getFollower().setSnapshotIndex(RaftLog.INVALID_LOG_INDEX);
        }
    }

    /** Returns the appender that sent a request, or null if its term is over. */
    private @Nullable LogAppender senderOf(AppendEntriesRequestProto request) {
        LogAppender appender =
                appenders.get(RaftPeerId.valueOf(request.getServerRequest().getReplyId()));
        return appender != null
                        && appender.getServer().getInfo().getCurrentTerm()
                                == request.getLeaderTerm()
                ? appender
                : null;
    }

    private Stream<FollowerInfo> answeringWithin(Duration limit) {
        return all().filter(
                        follower ->
                                follower.getLastRpcResponseTime().elapsedTimeMs()
                                        < limit.toMillis());
    }

    private Stream<FollowerInfo> all() {
        return running().map(LogAppender::getFollower);
    }

    private Stream<LogAppender> running() {
        return appenders.values().stream().filter(LogAppender::isRunning);
    }
}
