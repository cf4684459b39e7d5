package dev.olivine.server;

import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Holds a disk at one step until a test says how that step ends, or fails it after a while. */
final class Stall {
    final CompletableFuture<Boolean> reached = new CompletableFuture<>();
    final CompletableFuture<Boolean> succeeds;

    private final MemoryDisk disk;

    Stall(MemoryDisk disk, Duration patience) {
        this.disk = disk;
        succeeds =
                new CompletableFuture<Boolean>()
                        .completeOnTimeout(false, patience.toMillis(), TimeUnit.MILLISECONDS);
    }

    void at(String stuckStep, String fileEnding) {
        disk.fault =
                (step, file) -> {
                    if (step.equals(stuckStep) && file.toString().endsWith(fileEnding)) {
                        reached.complete(true);
                        if (!succeeds.join()) {
                            throw new IOException("disk full");
                        }
                    }
                };
    }
}
