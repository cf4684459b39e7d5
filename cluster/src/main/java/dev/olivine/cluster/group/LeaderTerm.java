package dev.olivine.cluster.group;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.cluster.bus.NodeThreads;
import dev.olivine.cluster.group.CommitPositions.CommitOutcome;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.raft.ClusterTimeouts;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.persistence.log.Effects;
import dev.olivine.server.config.ClusterSettings;

import org.apache.ratis.server.protocol.TermIndex;
import org.jspecify.annotations.Nullable;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * One term for which this node leads a group. Units run first and add their effects to the open
 * batch. One batch at a time is with Ratis, so the next grows for as long as a commit takes.
 *
 * <p>Raft has no rollback, and a failure to commit does not say that an entry is lost: the next
 * leader may have it. So the outcome of what was sent is read from the log. It is committed if it
 * is applied, and lost if an entry of a later term comes first.
 */
public final class LeaderTerm {
    /** Writers wait while the open batch is larger. */
    private static final int MAX_OPEN_BYTES = 8 << 20;

    /**
     * The chunks in flight fit in one segment of the log. While a follower lags, Ratis drops one
     * old segment from memory as it starts a new one, and never makes up for a time when none was
     * committed.
     */
    private static final int MAX_CHUNKS_IN_FLIGHT = 3;

    private static final long MAX_LINGER_NANOS = Duration.ofMillis(4).toNanos();

    /**
     * This is longer than a commit usually takes, and than a busy client's pause between requests.
     */
    private static final long IDLE_GAP_NANOS = Duration.ofMillis(5).toNanos();

    final long term;
    private final RaftReplica replica;
    private final CommitPositions positions;
    private final ClusterTimeouts timeouts;
    private final Thread sender;

    /** The batches that take no more effects and are not yet committed, in order. */
    @GuardedBy("this")
    private final Deque<CommitBatch> sealed = new ArrayDeque<>();

    private volatile CommitBatch open;
    private volatile boolean asked;
    private volatile boolean idle;
    private volatile boolean over;

    /** The number of the next entry. Only the sender thread uses it. */
    private long sequence;

    /** How many units the last batch and the open one had, when that was committed. */
    private volatile int unitsExpected;

    /**
     * Creates a term. When it ends, the sender thread calls {@code withdraw}, which must stop units
     * from using it.
     */
    LeaderTerm(
            long term,
            RaftReplica replica,
            CommitPositions positions,
            ClusterTimeouts timeouts,
            Consumer<LeaderTerm> withdraw,
            Consumer<Throwable> abort) {
        this.term = term;
        this.replica = replica;
        this.positions = positions;
        this.timeouts = timeouts;
        this.open = new CommitBatch(positions.open(), 0);
        this.sender =
                NodeThreads.named(ClusterPlan.nameOf(replica.group()))
                        .newThread(
                                () -> {
                                    sendAll();
                                    withdraw.accept(this);
                                    settleAfterEnd();
                                });
        sender.setUncaughtExceptionHandler((_, fault) -> abort.accept(fault));
    }

    /**
     * Returns a position that commits only if this node still leads at some moment after this call.
     */
    public long barrier() {
        CommitBatch batch = open;
        if (batch.units.incrementAndGet() == unitsExpected) {
            LockSupport.unpark(sender);
        }
        return batch.position;
    }

    /** Waits while too much is waiting to be sent. No shard may be locked. */
    public void awaitRoom() {
        CommitBatch batch = open;
        if (batch.bytes() > MAX_OPEN_BYTES) {
            send();
            batch.committedAt.join();
        }
    }

    /** Asks for the open batch to be sent as soon as possible, if anything depends on it. */
    public void send() {
        if (open.units.get() > 0 && !asked) {
            asked = true;
            if (idle) {
                LockSupport.unpark(sender);
            }
        }
    }

    /**
     * Returns a test of whether every follower has synced all that was written before this call.
     */
    public BooleanSupplier watchFollowers() {
        CommitBatch batch = open;
        batch.units.incrementAndGet();
        send();
        CompletableFuture<Optional<TermIndex>> last = batch.committedAt;
        return () ->
                last.getNow(Optional.empty())
                        .filter(
                                at ->
                                        replica.followers().countAt(at.getIndex())
                                                >= ClusterSettings.COPIES - 1)
                        .isPresent();
    }

    public boolean isOver() {
        return over;
    }

    void start() {
        sender.start();
    }

    /** Ends the term without waiting. Any thread may call it, with any lock held. */
    void end() {
        over = true;
        LockSupport.unpark(sender);
    }

    /**
     * Adds a unit's effects to the open batch, and returns its position. The unit's shards must be
     * locked.
     */
    synchronized long append(Effects effects) {
        open.add(effects, replica.group());
        open.units.compareAndSet(0, 1); // A write with no barrier in this batch must be sent too.
        return CommitPositions.withEffects(open.position);
    }

    /** Ends the open batch here. Returns the entry after which the state is what it is now. */
    synchronized CompletableFuture<Optional<TermIndex>> mark() {
        if (over) {
            return CompletableFuture.completedFuture(Optional.empty());
        }
        CommitBatch last = seal();
        LockSupport.unpark(sender);
        return last.committedAt;
    }

    /** Records that the last chunk of the oldest batch is committed. */
    synchronized void committed(TermIndex at) {
        CommitBatch batch = sealed.remove();
        unitsExpected = batch.units.get() + open.units.get();
        positions.settle(batch.position, CommitOutcome.COMMITTED);
        batch.committedAt.complete(Optional.of(at));
    }

    /**
     * Settles all that is not committed. No unit may use it any more.
     *
     * @param ofSent the outcome of effects that have gone to Ratis
     * @return whether the keyspace holds effects that are not committed
     */
    synchronized boolean abandon(@Nullable CommitOutcome ofSent) {
        boolean ahead = false;
        for (CommitBatch batch : Stream.concat(sealed.stream(), Stream.of(open)).toList()) {
            ahead |= batch.bytes() > 0;
            CommitOutcome outcome = batch.sent && batch.bytes() > 0 ? ofSent : CommitOutcome.LOST;
            if (outcome != null) {
                positions.settle(batch.position, outcome);
                batch.committedAt.complete(Optional.empty());
            }
        }
        return ahead;
    }

    @GuardedBy("this")
    private CommitBatch seal() {
        CommitBatch last = open;
        asked = false;
        sealed.add(last);
        open = new CommitBatch(positions.open(), last.bytes());
        return last;
    }

    private synchronized @Nullable CommitBatch next() {
        if (over) {
            return null;
        } else if (sealed.isEmpty() && asked) {
            var _ = seal();
        }
        CommitBatch batch = sealed.peek();
        if (batch != null) {
            batch.sent = true;
        }
        return batch;
    }

    private void sendAll() {
        boolean unannounced = false;
        while (!over) {
            CommitBatch batch = next();
            if (batch != null) {
                long sentAt = System.nanoTime();
                submit(batch);
                linger(Math.min(System.nanoTime() - sentAt, MAX_LINGER_NANOS));
                unannounced |= batch.bytes() > 0;
                continue;
            }
            long since = System.nanoTime();
            idle = true;
            if (!asked) {
                LockSupport.parkNanos(
                        unannounced ? IDLE_GAP_NANOS : ClusterTimeouts.TICK.toNanos());
            }
            idle = false;
            if (System.nanoTime() - since >= IDLE_GAP_NANOS) {
                send(); // This sends effects that no client waits for, such as expiries.
                if (unannounced) {
                    replica.followers().announceCommit();
                }
                unannounced = false;
            }
        }
    }

    /**
     * Gives the clients that were just answered time to send more. Otherwise they and those that
     * wait now would take turns for ever, in batches of half the size. A lone client never waits
     * here.
     */
    private void linger(long nanos) {
        long deadline = System.nanoTime() + nanos;
        for (long left = nanos;
                left > 0
                        && !over
                        && open.units.get() < unitsExpected
                        && open.bytes() < CommitBatch.CHUNK_BYTES;
                left = deadline - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    private void submit(CommitBatch batch) {
        Deque<ByteBuffer> chunks = batch.chunks();
        Deque<CompletableFuture<?>> inFlight = new ArrayDeque<>();
        while (!over && !(chunks.isEmpty() && inFlight.isEmpty())) {
            if (chunks.isEmpty() || inFlight.size() == MAX_CHUNKS_IN_FLIGHT) {
                awaitCommit(inFlight.remove());
            } else {
                inFlight.add(
                        replica.submit(
                                BatchEntry.seal(
                                        chunks.remove(), term, sequence++, chunks.isEmpty())));
                if (inFlight.getLast().isCompletedExceptionally()) {
                    over = true; // Nothing may follow a gap.
                }
            }
        }
        if (!batch.committedAt.isDone()) {
            over = true; // Ratis has committed it, but in a later term.
        }
    }

    private void awaitCommit(CompletableFuture<?> chunk) {
        long since = System.nanoTime();
        var _ = chunk.whenComplete((_, _) -> LockSupport.unpark(sender));
        while (!chunk.isDone() && !over) {
            LockSupport.parkNanos(IDLE_GAP_NANOS);
            if (System.nanoTime() - since > timeouts.stall().toNanos() && !chunk.isDone()) {
                over = true;
            } else if (!chunk.isDone()) {
                replica.followers().wakeAppenders();
            }
        }
        if (chunk.isCompletedExceptionally()) {
            over = true;
        }
    }

    /** Gives the next leader some time to show what became of the batch that was sent. */
    private void settleAfterEnd() {
        var _ = abandon(null);
        var _ =
                CompletableFuture.runAsync(
                        () -> abandon(CommitOutcome.UNKNOWN),
                        CompletableFuture.delayedExecutor(
                                timeouts.request().toMillis(), TimeUnit.MILLISECONDS));
    }
}
