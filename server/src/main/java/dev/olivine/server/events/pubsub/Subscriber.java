package dev.olivine.server.events.pubsub;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.storage.Bytes;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * One client's subscriptions and its {@link PushQueue}. Any thread may count the subscriptions or
 * {@link #close} them.
 */
public final class Subscriber {
    /** The estimated size of one subscription's map entries and objects. */
    private static final int SUBSCRIPTION_BYTES = 384;

    private final ChannelRegistry channels;
    private final MemoryAllowance allowance;
    private final PushQueue pushQueue;

    // Lock order: this object's monitor, then the ChannelRegistry's.
    @GuardedBy("this")
    private final Map<SubscriptionKind, Set<Bytes>> names = new EnumMap<>(SubscriptionKind.class);

    private volatile int total;
    private volatile boolean monitors;
    private volatile boolean tracked;

    @GuardedBy("this")
    private boolean closed;

    Subscriber(ChannelRegistry channels, MemoryAllowance allowance, PushQueue pushQueue) {
        this.channels = channels;
        this.allowance = allowance;
        this.pushQueue = pushQueue;
        for (SubscriptionKind kind : SubscriptionKind.values()) {
            names.put(kind, new LinkedHashSet<>());
        }
    }

    public PushQueue pushQueue() {
        return pushQueue;
    }

    public boolean isSubscribed() {
        return total > 0;
    }

    public boolean isMonitor() {
        return monitors;
    }

    /**
     * Whether messages can arrive while the client is idle, so that its thread must wait for them
     * as well as for input.
     */
    public boolean expectsMessages() {
        return tracked || isListening();
    }

    public void expectInvalidations() {
        tracked = true;
    }

    /**
     * Whether the client is subscribed or monitoring. Only then can a RESP2 client receive pushed
     * messages.
     */
    public boolean isListening() {
        return isSubscribed() || monitors;
    }

    /** Makes the client a monitor until it is closed. */
    public synchronized void monitor() {
        if (!closed) {
            monitors = true;
            channels.setMonitor(pushQueue, true);
        }
    }

    public synchronized int count(SubscriptionKind kind) {
        return of(kind).size();
    }

    /** Returns the client's channels or patterns, oldest first. */
    public synchronized List<Bytes> names(SubscriptionKind kind) {
        return List.copyOf(of(kind));
    }

    /** Subscribes, unless already subscribed. Returns false if there is not enough memory. */
    public synchronized boolean add(SubscriptionKind kind, Bytes name) {
        if (closed || of(kind).contains(name)) {
            return true;
        } else if (!allowance.reserve(cost(name))) {
            return false;
        }
        Bytes copy = Bytes.of(name.toArray());
        of(kind).add(copy);
        if (total++ == 0) {
            channels.subscribedClients.incrementAndGet();
        }
        channels.add(kind, copy, pushQueue);
        return true;
    }

    /** Unsubscribes. Once this returns, the subscription adds no more messages to the queue. */
    public synchronized void remove(SubscriptionKind kind, Bytes name) {
        if (of(kind).remove(name)) {
            channels.remove(kind, name, pushQueue);
            if (--total == 0) {
                channels.subscribedClients.decrementAndGet();
            }
            allowance.release(cost(name));
            if (of(kind).isEmpty()) {
                names.put(kind, new LinkedHashSet<>()); // A set never shrinks its table.
            }
        }
    }

    /** Ends every subscription, and ignores later ones. */
    public synchronized void close() {
        closed = true;
        if (monitors) {
            monitors = false;
            channels.setMonitor(pushQueue, false);
        }
        for (SubscriptionKind kind : SubscriptionKind.values()) {
            names(kind).forEach(name -> remove(kind, name));
        }
    }

    @GuardedBy("this")
    private Set<Bytes> of(SubscriptionKind kind) {
        return Objects.requireNonNull(names.get(kind));
    }

    private static long cost(Bytes name) {
        return (long) name.length() + SUBSCRIPTION_BYTES;
    }
}
