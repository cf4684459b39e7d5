package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.IoStep;
import dev.olivine.storage.UserData;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.InstantSource;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The state of one kind of background work, saving or rewriting: whether a run is requested, and
 * how the last one went. Runs happen on the {@link PersistenceExecutor}. Any thread may request one
 * or read the state.
 */
public final class BackgroundJob {
    private static final Logger LOG = LoggerFactory.getLogger(BackgroundJob.class);
    private static final long FIRST_RETRY_MILLIS = 5_000;
    private static final int MAX_RETRY_DOUBLINGS = 6;

    /**
     * A job at one moment.
     *
     * @param startedMillis when the run in progress began, or -1
     * @param lastMillis how long the last run took, or -1
     * @param failures how many runs in a row have failed
     */
    public record JobState(long startedMillis, long lastMillis, int failures) {
        public boolean running() {
            return startedMillis >= 0;
        }
    }

    private final String name;
    private final InstantSource clock;
    private final AtomicBoolean requested = new AtomicBoolean();
    private final AtomicLong runs = new AtomicLong();
    private volatile JobState state = new JobState(-1, -1, 0);
    private long retryAtMillis;

    BackgroundJob(String name, InstantSource clock) {
        this.name = name;
        this.clock = clock;
    }

    public JobState state() {
        return state;
    }

    /** Returns how many runs have ended since the start, or since {@link #resetRuns}. */
    public long runs() {
        return runs.get();
    }

    public void resetRuns() {
        runs.set(0);
    }

    /** Returns whether a run is in progress or queued. */
    public boolean isRequested() {
        return requested.get();
    }

    /** Claims the next run. Returns false if one is requested already. */
    boolean request() {
        return requested.compareAndSet(false, true);
    }

    /** Gives up the claim on a run that will not begin. */
    void withdraw() {
        if (!state.running()) {
            requested.set(false);
        }
    }

    /** Claims the next run for the schedule, which backs off after failures. */
    boolean requestOnSchedule() {
        return clock.millis() >= retryAtMillis && request();
    }

    /** Does a run, and gives up any claim on it. */
    void run(IoStep work) throws IOException {
        requested.set(true); // A run that was ahead in the queue has given up this one's claim.
        JobState before = state;
        long started = clock.millis();
        int failures = before.failures();
        state = new JobState(started, before.lastMillis(), failures);
        try {
            work.run();
            failures = 0;
            retryAtMillis = 0;
            LOG.info("{} took {} ms", name, clock.millis() - started);
        } catch (InterruptedIOException e) {
            LOG.info("{} was cancelled", name);
            throw e;
        } catch (IOException e) {
            retryAtMillis =
                    clock.millis()
                            + (FIRST_RETRY_MILLIS << Math.min(failures++, MAX_RETRY_DOUBLINGS));
            LOG.error("{} failed: {}", name, UserData.in(DataException.describe(e)));
            throw e;
        } finally {
            state = new JobState(-1, clock.millis() - started, failures);
            runs.incrementAndGet();
            requested.set(false);
        }
    }
}
