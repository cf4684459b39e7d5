package dev.olivine.server.session;

import org.jspecify.annotations.Nullable;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Keeps busy connections and long scripts from starving other virtual threads.
 *
 * <p>Virtual threads are not time-sliced, so a connection yields between batches of requests. That
 * is not enough. A thread that yields goes back into its carrier's own queue, while one that a
 * platform thread wakes (the socket poller, or the log's writer) goes into a shared queue, which a
 * carrier looks at only when its own is empty. Under load that never happens.
 *
 * <p>The scheduler is a {@link ForkJoinPool}, which the carrier threads reveal. So when its shared
 * queues hold anything, a connection gives it a {@link Transfer}: a task that runs on a carrier and
 * moves them to the end of that carrier's own queue. Every runnable thread then has its turn within
 * two rounds, and no platform thread has to wake for that.
 *
 * <p>While several connections are runnable, they go in phases: all read and run their requests,
 * and then all write. Replies that leave in a burst find the client's thread awake, and waking it
 * for each would add a quarter to the cost of a short reply. The phase is only a hint, and nobody
 * waits for it longer than one yield.
 */
public final class SchedulerFairness {
    /**
     * Looking at the shared queues reads what other carriers write, so it is not done each time.
     */
    private static final long CHECK_EVERY_NANOS = 25_000;

    /** A transfer that is this late may itself be in a shared queue, so connections wait for it. */
    private static final long TRANSFER_LATE_NANOS = 4_000_000;

    private static final int MAX_TRANSFERRED = 4096;

    private static final class Transfer extends RecursiveAction {
        final long startedNanos;
        final transient CompletableFuture<Boolean> ran = new CompletableFuture<>();

        Transfer(long startedNanos) {
            this.startedNanos = startedNanos;
        }

        @Override
        protected void compute() {
            for (int moved = 0; moved < MAX_TRANSFERRED; moved++) {
                ForkJoinTask<?> starved = pollSubmission();
                if (starved == null) {
                    break;
                }
                var _ = starved.fork();
            }
            ran.complete(true);
        }
    }

    private final AtomicReference<Transfer> latest = new AtomicReference<>(new Transfer(0));

    // Races on these fields are harmless: each costs at most a needless look or yield.
    private @Nullable ForkJoinPool scheduler;
    private boolean searched;
    private long checkedNanos = System.nanoTime();

    /** Whether any thread waited for a carrier at the latest check. */
    private boolean crowded;

    /** Even while connections read and run requests, and odd while they write replies. */
    private int phase;

    public SchedulerFairness() {
        latest.get().ran.complete(true);
    }

    /**
     * Lets the other runnable connections run their requests before this one writes its replies.
     */
    public void beforeWrite() {
        if (crowded && phase % 2 == 0) {
            yieldUntilNextPhase();
        }
    }

    /**
     * Returns whether other connections are about to read on the caller's carrier. The caller may
     * then call {@link #beforeWrite} before it runs its requests, rather than after.
     */
    public boolean othersReadHere() {
        return crowded && phase % 2 == 0 && hasOneCarrier();
    }

    /** Returns whether all virtual threads share one carrier. Call it on a virtual thread. */
    public boolean hasOneCarrier() {
        ForkJoinPool pool = scheduler();
        return pool != null && pool.getParallelism() == 1;
    }

    /**
     * Lets other threads run. A connection calls this between two batches of requests. After the
     * others have run, its next request has often arrived, so that its read need not park.
     */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public void afterWrite(long now) {
        if (now - checkedNanos > CHECK_EVERY_NANOS) {
            checkedNanos = now;
            crowded = admitWaiting(now);
        }
        if (crowded && phase % 2 != 0) {
            yieldUntilNextPhase();
        } else if (crowded) {
            Thread.yield();
        }
    }

    /** The first connection to come round again begins the next phase. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    private void yieldUntilNextPhase() {
        int current = phase;
        Thread.yield();
        if (phase == current) {
            phase = current + 1;
        }
    }

    /** Yields, if any thread waits for a carrier. */
    @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on the yield.
    public void yieldIfAnyWaits(long now) {
        if (admitWaiting(now)) {
            Thread.yield();
        } else {
            Thread.onSpinWait();
        }
    }

    /** Has any starved threads transferred, and returns whether a thread waits for a carrier. */
    private boolean admitWaiting(long now) {
        ForkJoinPool pool = scheduler();
        if (pool == null) {
            return true;
        } else if (!pool.hasQueuedSubmissions()) {
            return pool.getQueuedTaskCount() > 0;
        }
        Transfer last = latest.get();
        if (last.ran.isDone()) {
            Transfer next = new Transfer(now);
            if (latest.compareAndSet(last, next)) {
                pool.execute(next);
            }
        } else if (now - last.startedNanos > TRANSFER_LATE_NANOS) {
            checkedNanos = last.startedNanos; // Every other connection must come here too.
            last.ran.join();
        }
        return true;
    }

    private @Nullable ForkJoinPool scheduler() {
        if (!searched) {
            scheduler = findScheduler();
            searched = true;
        }
        return scheduler;
    }

    /** Call it on a virtual thread, so that a carrier exists. It is null on an unfamiliar JVM. */
    private static @Nullable ForkJoinPool findScheduler() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount()];
        for (int i = root.enumerate(threads) - 1; i >= 0; i--) {
            ThreadGroup group = threads[i].getThreadGroup();
            if (threads[i] instanceof ForkJoinWorkerThread carrier
                    && group != null
                    && group.getName().equals("CarrierThreads")) {
                return carrier.getPool();
            }
        }
        return null;
    }
}
