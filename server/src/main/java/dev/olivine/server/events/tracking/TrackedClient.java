package dev.olivine.server.events.tracking;

import dev.olivine.server.events.pubsub.PushQueue;
import dev.olivine.server.events.tracking.TrackingOptions.TrackingMode;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.LongFunction;

/** The state of one client that has CLIENT TRACKING on. */
public final class TrackedClient {
    final long client;

    // The TrackingTable's monitor guards these three.
    List<TrackedKey> keys = new ArrayList<>();
    private int discardedKeys;
    final NavigableSet<Bytes> prefixes = new TreeSet<>();

    private final TrackingTable tracking;
    private final LongFunction<@Nullable PushQueue> pushQueues;
    private volatile TrackingOptions options;
    private volatile boolean redirectIsBroken;

    /** How many requests CLIENT CACHING still applies to, counting the current one. */
    private int cachingRequests;

    TrackedClient(
            TrackingTable tracking,
            long client,
            TrackingOptions options,
            LongFunction<@Nullable PushQueue> pushQueues) {
        this.tracking = tracking;
        this.client = client;
        this.options = options;
        this.pushQueues = pushQueues;
    }

    public TrackingOptions options() {
        return options;
    }

    /** Changes the options, and keeps the tracked keys and prefixes. */
    public void setOptions(TrackingOptions changed) {
        options = changed;
        redirectIsBroken = false;
    }

    public boolean redirectIsBroken() {
        return redirectIsBroken;
    }

    /**
     * Handles CLIENT CACHING: the next request or transaction is the exception to OPTIN or OPTOUT.
     */
    public void overrideCachingOnce() {
        cachingRequests = 2;
    }

    public boolean hasCachingOverride() {
        return cachingRequests > 0;
    }

    /** Call this after each request that leaves the client outside MULTI. */
    public void endRequest() {
        cachingRequests = Math.max(cachingRequests - 1, 0);
    }

    /** Whether the keys that the client reads now are to be remembered. */
    public boolean remembersReads() {
        TrackingMode mode = options.mode();
        return mode != TrackingMode.BCAST
                && (mode == TrackingMode.READS
                        || (mode == TrackingMode.OPTIN) == hasCachingOverride());
    }

    /** Notes a key that the client has read. Its shard must still be locked. */
    public void remember(Bytes key) {
        tracking.remember(this, key);
    }

    /**
     * Invalidates keys that the client has just read, because it might not be told of their next
     * change.
     */
    public void invalidateNow(List<? extends Bytes> read) {
        invalidate(read.stream().map(key -> Bytes.of(key.toArray())).toList());
    }

    /** Turns tracking off. This object cannot be used again. */
    public void stop() {
        tracking.stop(this);
    }

    /**
     * Says that one of {@link #keys} is discarded. Such keys leave together, once they are a third.
     */
    void noteDiscardedKey() {
        if (++discardedKeys > keys.size() / 3) {
            keys.removeIf(TrackedKey::isDiscarded);
            keys = new ArrayList<>(keys); // A list never shrinks its array.
            discardedKeys = 0;
        }
    }

    void forgetKeys() {
        keys = new ArrayList<>();
        discardedKeys = 0;
    }

    /**
     * Whether this client is told of a write by the client {@code writer}, which is 0 for expiry
     * and eviction.
     */
    boolean isNotifiedOf(long writer) {
        return writer != client || !options.noLoop();
    }

    /**
     * Queues an invalidation of these keys, whose bytes must not change afterwards, or of all keys
     * if null.
     */
    void invalidate(@Nullable List<Bytes> changed) {
        long redirect = options.redirect();
        PushQueue target = pushQueues.apply(redirect == 0 ? client : redirect);
        if (target != null) {
            target.offer(new Invalidation(changed, redirect != 0));
        } else if (redirect != 0) {
            redirectIsBroken = true;
            PushQueue own = pushQueues.apply(client);
            if (own != null) {
                own.offer(new BrokenRedirect(redirect));
            }
        }
    }
}
