package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What a blocking command waits for, and what it then does. Its keys and its attempt may point into
 * the request.
 *
 * @param keys those to wait for, which the command has declared
 * @param isReady whether the attempt would reply, now that one of the keys holds this
 * @param attempt does the command's work, replies and logs; or returns false, having done nothing.
 *     After a wait it runs on a writer's thread, with a call that has no arguments to read.
 * @param timeoutMillis 0 is never
 * @param ifLost the error for a key that expires or is evicted, if the wait depends on its keys.
 *     Then the attempt is also made when a key is deleted, and must fail.
 * @param retry a request of the same command, to run when the timeout has passed in place of a nil
 *     reply
 */
public record BlockingRequest(
        List<Key> keys,
        Predicate<Entry> isReady,
        Predicate<Call> attempt,
        long timeoutMillis,
        @Nullable Function<Key, String> ifLost,
        @Nullable AwaitedEvent event,
        @Nullable Request retry) {
    /**
     * The stand-in session, the waiter, its timeout, and the thread that watches for a disconnect.
     */
    private static final int WAIT_BYTES = 2048;

    /** A key's queue of waiters, and a place in it. */
    private static final int KEY_BYTES = 384;

    /** Something other than a key to wait for, and the reply for when it or the timeout comes. */
    public record AwaitedEvent(CompletableFuture<?> happened, Consumer<Reply> answer) {}

    public BlockingRequest(
            List<Key> keys,
            Predicate<Entry> isReady,
            Predicate<Call> attempt,
            long timeoutMillis,
            @Nullable Function<Key, String> ifLost) {
        this(keys, isReady, attempt, timeoutMillis, ifLost, null, null);
    }

    /** Makes one that goes on waiting if its keys expire or are deleted. */
    public BlockingRequest(
            List<Key> keys, Predicate<Entry> isReady, Predicate<Call> attempt, long timeoutMillis) {
        this(keys, isReady, attempt, timeoutMillis, null);
    }

    /** Returns this wait with a shorter timeout, after which another request is run. */
    public BlockingRequest retryingAfter(long millis, Request next) {
        return new BlockingRequest(keys, isReady, attempt, millis, ifLost, event, next);
    }

    /** Returns about how much memory the wait takes. */
    public long heapBytes() {
        long bytes = WAIT_BYTES + (retry == null ? 0L : retry.size());
        for (Key key : keys) {
            bytes += (long) key.length() + KEY_BYTES;
        }
        return bytes;
    }
}
