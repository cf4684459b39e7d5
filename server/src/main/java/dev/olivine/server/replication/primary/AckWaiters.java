package dev.olivine.server.replication.primary;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;

/** The waits for replicas to acknowledge something: WAIT, WAITAOF, FAILOVER and a shutdown. */
final class AckWaiters {
    private record AckWait(BooleanSupplier condition, CompletableFuture<Boolean> over) {}

    private final Set<AckWait> waits = ConcurrentHashMap.newKeySet();

    /** Returns a future that completes once a condition holds. Cancel it to give up. */
    CompletableFuture<Boolean> when(BooleanSupplier condition) {
        AckWait wait = new AckWait(condition, new CompletableFuture<>());
        waits.add(wait);
        var _ = wait.over.whenComplete((_, _) -> waits.remove(wait));
        check(wait);
        return wait.over;
    }

    /** Is called when a replica has acknowledged, or has gone. */
    void checkAll() {
        waits.forEach(AckWaiters::check);
    }

    private static void check(AckWait wait) {
        if (wait.condition.getAsBoolean()) {
            wait.over.complete(true);
        }
    }
}
