package dev.olivine.server.events.pubsub;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.storage.Bytes;

import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** One client's subscriptions and its mailbox. Any thread may count or {@link #close} them. */
public final class Subscriber {
    /** The map entries and objects behind one subscription. */
    private static final int SUBSCRIPTION_BYTES = 384;

    private final ChannelRegistry channels;
    private final MemoryAllowance allowance;
    private final PushQueue pushQueue;

    // Changed under this object's monitor, which is taken before the lock of Channels.
    private final Map<SubscriptionKind, Set<Bytes>> names = new EnumMap<>(SubscriptionKind.class);
    private volatile int total;
    private volatile boolean monitors;
    private volatile boolean tracked;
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

    /** Whether its mailbox may fill while its client sends nothing. */
    public boolean expectsMail() {
        return tracked || isListening();
    }

    public void expectInvalidations() {
        tracked = true;
    }

    /** Whether it has asked for more than replies in a way that RESP2 allows. */
    public boolean isListening() {
        return isSubscribed() || monitors;
    }

    /** Has it sent a line for each command, until it is closed. */
    public synchronized void monitor() {
        if (!closed) {
            monitors = true;
            channels.setMonitor(pushQueue, true);
        }
    }

    public synchronized int count(SubscriptionKind kind) {
        return of(kind).size();
    }

    /** Oldest first. */
    public synchronized List<Bytes> names(SubscriptionKind kind) {
        return List.copyOf(of(kind));
    }

    /** Subscribes, unless it has already. Returns false if there is no memory for that. */
    public synchronized boolean add(SubscriptionKind kind, Bytes name) {
        if (closed || of(kind).contains(name)) {
            return true;
        } else if (!allowance.reserve(cost(name))) {
            return false;
        }
        Bytes copy = Bytes.of(name.toArray());
        of(kind).add(copy);
        total++;
        channels.add(kind, copy, pushQueue);
        return true;
    }

    /** Once this returns, the subscription adds nothing more to the mailbox. */
    public synchronized void remove(SubscriptionKind kind, Bytes name) {
        if (of(kind).remove(name)) {
            channels.remove(kind, name, pushQueue);
            total--;
            allowance.release(cost(name));
            if (of(kind).isEmpty()) {
                names.put(kind, new LinkedHashSet<>()); // A set never shrinks its table.
            }
        }
    }

    /** Ends every subscription, for good. */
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

    private Set<Bytes> of(SubscriptionKind kind) {
        return Objects.requireNonNull(names.get(kind));
    }

    private static long cost(Bytes name) {
        return (long) name.length() + SUBSCRIPTION_BYTES;
    }
}
