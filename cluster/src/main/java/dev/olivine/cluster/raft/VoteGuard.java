package dev.olivine.cluster.raft;

import dev.olivine.cluster.link.Refusal;

import org.apache.ratis.server.protocol.TermIndex;

import java.io.IOException;

/** Keeps a copy's {@link SyncMark} in step with its log, and its votes within what that allows. */
public final class VoteGuard {
    private final Seat seat;
    private final Machine machine;

    VoteGuard(Seat seat, Machine machine) {
        this.seat = seat;
        this.machine = machine;
    }

    /** Returns whether the log lacks entries that this copy may have acknowledged. */
    public boolean lacksEntries() {
        return machine.mark().isLacking();
    }

    /**
     * Takes an entry past which no node of the group holds anything that was committed, as other
     * nodes have said since this one started. A copy that lacks entries need not wait for more.
     */
    public synchronized void limitLossTo(TermIndex bound) throws IOException {
        if (lacksEntries()) {
            machine.mark().lowerTo(bound);
            if (seat.lastEntry().compareTo(bound) >= 0) {
                machine.mark().raiseTo(bound);
            }
        }
    }

    /** Comes after a leader's entries are synced, and before the leader is told so. */
    synchronized void noteAppended(TermIndex last) throws IOException {
        try {
            if (!lacksEntries()) {
                machine.mark().lowerTo(seat.lastEntry()); // The leader may have replaced some.
            }
            machine.mark().raiseTo(last);
        } catch (IOException e) {
            machine.fail(e);
            throw e;
        }
    }

    void checkVoteFor(TermIndex candidateLast) throws Refusal {
        if (!machine.mark().allowsVoteFor(candidateLast)) {
            throw new Refusal("the candidate may lack entries that this node's log has lost");
        }
    }

    void checkCandidacy() throws Refusal {
        if (lacksEntries()) {
            throw new Refusal("this node's log has lost entries, so it cannot lead");
        }
    }
}
