package dev.olivine.it.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;

/** Tasks that run beside a test, and whose failures become the test's. */
public final class Threads {
    private final List<CompletableFuture<Void>> tasks = new ArrayList<>();

    /** Starts {@code count} threads, each with its own number. */
    public Threads start(int count, IntConsumer task) {
        for (int i = 0; i < count; i++) {
            int number = i;
            tasks.add(
                    CompletableFuture.runAsync(
                            () -> task.accept(number), Thread.ofPlatform().daemon()::start));
        }
        return this;
    }

    public boolean running() {
        return !tasks.stream().allMatch(CompletableFuture::isDone);
    }

    public void join() {
        tasks.forEach(CompletableFuture::join);
    }
}
