package dev.olivine.persistence.lifecycle;

import dev.olivine.persistence.disk.IoStep;
import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.persistence.loading.PersistenceHost;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * The one thread that works on the data directory, a step at a time and in order.
 *
 * <p>A step that fails with an {@link IOException} fails alone. Any other failure aborts the
 * server, and no later step runs, because the keyspace may then differ from the log.
 */
public final class PersistenceExecutor {
    private static final Logger LOG = LoggerFactory.getLogger(PersistenceExecutor.class);
    private static final long TICK_MILLIS = 100;

    private final ScheduledExecutorService thread;
    private final PersistenceHost host;
    private final Runnable beforeEachStep;

    /** Only the executor's thread uses it. */
    private boolean finished;

    /**
     * Makes an executor whose thread starts with its first step.
     *
     * @param beforeEachStep runs ahead of every step, except the two that {@link #finish} takes
     */
    public PersistenceExecutor(PersistenceHost host, Runnable beforeEachStep) {
        this.beforeEachStep = beforeEachStep;
        this.host = host;
        this.thread = Executors.newSingleThreadScheduledExecutor(host.threads("persistence"));
    }

    /** Queues a step. Nobody is told if it fails, so it must report that itself. */
    public void post(IoStep step) {
        var _ = start(step);
    }

    /** Queues a step, and returns its outcome. */
    public CompletableFuture<Boolean> start(IoStep step) {
        CompletableFuture<Boolean> result = new CompletableFuture<>();
        try {
            thread.execute(() -> run(prepared(step), result));
        } catch (RejectedExecutionException e) {
            result.completeExceptionally(closed());
        }
        return result;
    }

    /** Runs a step and waits for it. */
    public void call(IoStep step) throws IOException {
        await(start(step));
    }

    /** Runs a step ten times a second, whether or not it fails. */
    public void repeat(IoStep step) {
        var _ =
                thread.scheduleWithFixedDelay(
                        () -> run(prepared(step), new CompletableFuture<>()),
                        TICK_MILLIS,
                        TICK_MILLIS,
                        TimeUnit.MILLISECONDS);
    }

    /** Runs a last step, then a clean-up that runs even after an abort, and ends the thread. */
    public void finish(IoStep last, IoStep cleanUp) throws IOException {
        try (var _ = thread) {
            CompletableFuture<Boolean> lastDone = new CompletableFuture<>();
            CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();
            thread.execute(
                    () -> {
                        run(last, lastDone);
                        finished = false;
                        run(cleanUp, cleanedUp);
                        finished = true;
                    });
            await(lastDone);
            await(cleanedUp);
        }
    }

    /** Waits for a result, whatever interrupts the caller. */
    public static boolean await(CompletableFuture<Boolean> result) throws IOException {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw asIo(Objects.requireNonNullElse(e.getCause(), e));
        }
    }

    /** Returns a step's failure as its caller should throw it. */
    public static IOException asIo(Throwable failure) {
        return failure instanceof IOException known ? known : new IOException(failure);
    }

    private IoStep prepared(IoStep step) {
        return () -> {
            beforeEachStep.run();
            step.run();
        };
    }

    private void run(IoStep step, CompletableFuture<Boolean> result) {
        try {
            if (finished) {
                throw closed();
            }
            step.run();
            result.complete(true);
        } catch (IOException e) {
            LOG.debug("A step on the data directory failed", new RedactedFault(e));
            result.completeExceptionally(e);
        } catch (RuntimeException | Error e) {
            finished = true; // No later step may write down a keyspace that is in doubt.
            host.abort(e);
            result.completeExceptionally(e);
        }
    }

    private static IOException closed() {
        return new IOException("the server is shutting down");
    }
}
