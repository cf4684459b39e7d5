package dev.olivine.server.events.pubsub;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * One server's pub/sub subscriptions and monitors.
 *
 * <p>Publishing only adds to each subscriber's {@link PushQueue} and never writes to a socket, so
 * any thread may publish, even with shards locked. It happens under this object's monitor, so all
 * subscribers receive messages in the same order.
 */
public final class ChannelRegistry {
    /**
     * A pattern with the bytes that every match starts with, which rule most channels out at once.
     */
    private record PatternSubscribers(Bytes glob, Bytes prefix, Set<PushQueue> queues) {
        boolean matches(Bytes channel) {
            int last = prefix.length() - 1;
            // Names differ most at their ends.
            return (last < 0 || (last < channel.length() && prefix.at(last) == channel.at(last)))
                    && Glob.matches(glob, channel);
        }
    }

    private final EffectLog log;

    /** The same as {@link #patterns}, or null if that has changed since the last message. */
    @GuardedBy("this")
    private @Nullable List<PatternSubscribers> patternList;

    @GuardedBy("this")
    private final Map<Bytes, Set<PushQueue>> channels = new HashMap<>();

    @GuardedBy("this")
    private final Map<Bytes, Set<PushQueue>> patterns = new LinkedHashMap<>();

    @GuardedBy("this")
    private final Map<Bytes, Set<PushQueue>> shardChannels = new HashMap<>();

    @GuardedBy("this")
    private final Set<PushQueue> monitors = new LinkedHashSet<>();

    /** How many clients have at least one subscription. */
    final AtomicInteger subscribedClients = new AtomicInteger();

    private volatile boolean hasSubscribers;
    private volatile boolean hasMonitors;

    public ChannelRegistry(EffectLog log) {
        this.log = log;
    }

    public Subscriber newSubscriber(MemoryAllowance allowance, PushRecipient recipient) {
        return new Subscriber(this, allowance, new PushQueue(log, allowance, recipient));
    }

    /** Whether any client subscribes to a channel or a pattern. It takes no lock. */
    public boolean hasSubscribers() {
        return hasSubscribers;
    }

    /**
     * Queues a copy of a message for each subscriber. It is sent once the log has reached {@code
     * logPosition}, and never if that write is lost.
     *
     * @return how many subscriptions it reached
     */
    public int publish(
            SubscriptionKind kind,
            Bytes channel,
            Bytes payload,
            CompletableFuture<Long> logPosition) {
        if (kind == SubscriptionKind.CHANNEL && !hasSubscribers) {
            return 0;
        }
        return send(kind, channel, payload, logPosition);
    }

    public int subscribedClients() {
        return subscribedClients.get();
    }

    public boolean hasMonitors() {
        return hasMonitors;
    }

    public synchronized void publishToMonitors(String line) {
        var _ = offer(new MonitorLine(line), monitors);
    }

    synchronized void setMonitor(PushQueue pushQueue, boolean on) {
        var _ = on ? monitors.add(pushQueue) : monitors.remove(pushQueue);
        hasMonitors = !monitors.isEmpty();
    }

    /** Returns the channels or patterns that have a subscriber. */
    public synchronized List<Bytes> names(SubscriptionKind kind) {
        return List.copyOf(of(kind).keySet());
    }

    /** Returns how many channels or patterns have a subscriber. */
    public synchronized int count(SubscriptionKind kind) {
        return of(kind).size();
    }

    public synchronized int subscribers(SubscriptionKind kind, Bytes name) {
        return of(kind).getOrDefault(name, Set.of()).size();
    }

    synchronized void add(SubscriptionKind kind, Bytes name, PushQueue pushQueue) {
        of(kind).computeIfAbsent(name, _ -> new LinkedHashSet<>(2)).add(pushQueue);
        subscriptionsChanged(kind);
    }

    synchronized void remove(SubscriptionKind kind, Bytes name, PushQueue pushQueue) {
        Set<PushQueue> queues = of(kind).get(name);
        if (queues != null && queues.remove(pushQueue) && queues.isEmpty()) {
            of(kind).remove(name);
            subscriptionsChanged(kind);
        }
    }

    /** The message is encoded only once it has a subscriber, which most keyspace events lack. */
    private synchronized int send(
            SubscriptionKind kind,
            Bytes channel,
            Bytes payload,
            CompletableFuture<Long> logPosition) {
        ChannelMessage message = null;
        int reached = 0;
        Set<PushQueue> subscribers = of(kind).get(channel);
        if (subscribers != null) {
            message = ChannelMessage.of(kind, channel, payload, logPosition);
            reached = offer(message, subscribers);
        }
        if (kind == SubscriptionKind.CHANNEL && !patterns.isEmpty()) {
            for (PatternSubscribers pattern : patternList()) {
                if (pattern.matches(channel)) {
                    message =
                            message != null
                                    ? message
                                    : ChannelMessage.of(kind, channel, payload, logPosition);
                    reached += offer(message.matching(pattern.glob()), pattern.queues());
                }
            }
        }
        return reached;
    }

    @GuardedBy("this")
    private List<PatternSubscribers> patternList() {
        if (patternList == null) {
            patternList = new ArrayList<>(patterns.size());
            for (Map.Entry<Bytes, Set<PushQueue>> pattern : patterns.entrySet()) {
                patternList.add(
                        new PatternSubscribers(
                                pattern.getKey(),
                                Glob.prefix(pattern.getKey()),
                                pattern.getValue()));
            }
        }
        return patternList;
    }

    private static int offer(PushMessage message, Set<PushQueue> queues) {
        for (PushQueue pushQueue : queues) {
            pushQueue.offer(message);
        }
        return queues.size();
    }

    @GuardedBy("this")
    private void subscriptionsChanged(SubscriptionKind kind) {
        if (kind == SubscriptionKind.PATTERN) {
            patternList = null;
        }
        hasSubscribers = !channels.isEmpty() || !patterns.isEmpty();
    }

    @GuardedBy("this")
    private Map<Bytes, Set<PushQueue>> of(SubscriptionKind kind) {
        return switch (kind) {
            case CHANNEL -> channels;
            case PATTERN -> patterns;
            case SHARD_CHANNEL -> shardChannels;
        };
    }
}
