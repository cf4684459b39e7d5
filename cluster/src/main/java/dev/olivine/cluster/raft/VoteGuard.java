package dev.olivine.cluster.raft;

import dev.olivine.cluster.bus.CallRefusedException;

import org.apache.ratis.server.protocol.TermIndex;

import java.io.IOException;

/** Keeps a copy's {@link SyncMark} in step with its log, and its votes within what that allows. */
public final class VoteGuard {
    private final RaftReplica replica;
    private final ReplicatedStateMachine machine;

    VoteGuard(RaftReplica replica, ReplicatedStateMachine machine) {
        this.replica = replica;
        this.machine = machine;
    }

    /** Returns whether the log lacks entries that this copy may have acknowledged. */
    public boolean lacksEntries() {
        return machine.mark().isLacking();
    }

    /**
     * Limits what this copy may have lost to the entries up to {@code bound}. Other nodes must have
     * said, since this one started, that nothing later was committed.
     */
    public synchronized void limitLossTo(TermIndex bound) throws IOException {
        if (lacksEntries()) {
            machine.mark().lowerTo(bound);
            if (replica.lastEntry().compareTo(bound) >= 0) {
                machine.mark().raiseTo(bound);
            }
        }
    }

    /** Moves the mark after a leader's entries are synced, and before the leader is told so. */
    synchronized void noteAppended(TermIndex last) throws IOException {
        try {
            if (!lacksEntries()) {
                machine.mark().lowerTo(replica.lastEntry()); // The leader may have replaced some.
            }
            machine.mark().raiseTo(last);
        } catch (IOException e) {
            machine.fail(e);
            throw e;
        }
    }

    void checkVoteFor(TermIndex candidateLast) throws CallRefusedException {
        if (!machine.mark().allowsVoteFor(candidateLast)) {
            throw new CallRefusedException(
                    "the candidate may lack entries that this node's log has lost");
        }
    }

    void checkCandidacy() throws CallRefusedException {
        if (lacksEntries()) {
            throw new CallRefusedException("this node's log has lost entries, so it cannot lead");
        }
    }
}
