package dev.olivine.server.events.tracking;

import dev.olivine.server.events.pubsub.PushQueue;
import dev.olivine.server.events.tracking.TrackingOptions.Mode;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.LongFunction;

/** One client that has tracking on. */
public final class TrackedClient {
    final long client;

    // Guarded by the monitor of Tracking.
    Set<Bytes> keys = new HashSet<>();
    final NavigableSet<Bytes> prefixes = new TreeSet<>();

    private final TrackingTable tracking;
    private final LongFunction<@Nullable PushQueue> mailboxes;
    private volatile TrackingOptions options;
    private volatile boolean redirectIsBroken;

    /** How many requests CLIENT CACHING still covers, with the one that is running. */
    private int cachingRequests;

    TrackedClient(
            TrackingTable tracking,
            long client,
            TrackingOptions options,
            LongFunction<@Nullable PushQueue> mailboxes) {
        this.tracking = tracking;
        this.client = client;
        this.options = options;
        this.mailboxes = mailboxes;
    }

    public TrackingOptions options() {
        return options;
    }

    /** Keeps the keys and prefixes that it has. */
    public void use(TrackingOptions changed) {
        options = changed;
        redirectIsBroken = false;
    }

    public boolean redirectIsBroken() {
        return redirectIsBroken;
    }

    /** Makes the next request, or transaction, the exception to the client's mode. */
    public void makeException() {
        cachingRequests = 2;
    }

    public boolean hasException() {
        return cachingRequests > 0;
    }

    /** Comes after each request that leaves the client outside MULTI. */
    public void endRequest() {
        cachingRequests = Math.max(cachingRequests - 1, 0);
    }

    /** Whether the keys that the client reads now are to be remembered. */
    public boolean remembersReads() {
        Mode mode = options.mode();
        return mode != Mode.BCAST && (mode == Mode.READS || (mode == Mode.OPTIN) == hasException());
    }

    /** Notes a key that the client has read. Its shard must still be locked. */
    public void remember(Bytes key) {
        tracking.remember(this, key);
    }

    /** Has the client drop keys whose next change it might not hear of. */
    public void outdate(List<? extends Bytes> read) {
        invalidate(read.stream().map(key -> Bytes.of(key.toArray())).toList());
    }

    /** Ends the tracking for good. */
    public void stop() {
        tracking.stop(this);
    }

    /** Whether it hears of a write by a client, or with 0 of one that no client asked for. */
    boolean hearsOf(long writer) {
        return writer != client || !options.noLoop();
    }

    /** Takes keys that stand still, or null for all keys. */
    void invalidate(@Nullable List<Bytes> changed) {
        long redirect = options.redirect();
        PushQueue target = mailboxes.apply(redirect == 0 ? client : redirect);
        if (target != null) {
            target.offer(new Invalidation(changed, redirect != 0));
        } else if (redirect != 0) {
            redirectIsBroken = true;
            PushQueue own = mailboxes.apply(client);
            if (own != null) {
                own.offer(new BrokenRedirect(redirect));
            }
        }
    }
}
