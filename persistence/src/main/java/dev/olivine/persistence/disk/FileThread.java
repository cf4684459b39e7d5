package dev.olivine.persistence.disk;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * A platform thread that does file I/O in order, for callers that may be virtual threads. It runs
 * only while it is needed.
 */
public final class FileThread implements AutoCloseable {
    /** File I/O with a result. */
    public interface FileTask<T> {
        T call() throws IOException;
    }

    private static final long IDLE_SECONDS = 5;

    private final ExecutorService thread;

    public FileThread(ThreadFactory threads) {
        thread =
                new ThreadPoolExecutor(
                        0, 1, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads);
    }

    /** Queues a task, which must deal with its own failure. */
    public CompletableFuture<?> start(Runnable task) {
        return CompletableFuture.runAsync(task, thread);
    }

    /** Runs a task after those that are queued, and waits for it. */
    public <T> T call(FileTask<T> task) throws IOException {
        try {
            return CompletableFuture.supplyAsync(
                            () -> {
                                try {
                                    return task.call();
                                } catch (IOException e) {
                                    throw new CompletionException(e);
                                }
                            },
                            thread)
                    .join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof IOException known ? known : new IOException(e.getCause());
        } catch (RejectedExecutionException e) {
            throw new IOException("the server is shutting down", e);
        }
    }

    public void run(IoStep step) throws IOException {
        var _ =
                call(
                        () -> {
                            step.run();
                            return true;
                        });
    }

    @Override
    public void close() {
        thread.close();
    }
}
