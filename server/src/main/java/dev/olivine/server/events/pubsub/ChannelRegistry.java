package dev.olivine.server.events.pubsub;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The subscriptions of one server.
 *
 * <p>A publisher only queues and signals, so any thread may publish, with shards locked or not. It
 * does so under this object's monitor, and so all subscribers get their messages in the same order.
 */
public final class ChannelRegistry {
    private final EffectLog log;
    private final Map<Bytes, Set<PushQueue>> channels = new HashMap<>();
    private final Map<Bytes, Set<PushQueue>> patterns = new LinkedHashMap<>();
    private final Map<Bytes, Set<PushQueue>> shardChannels = new HashMap<>();
    private final Set<PushQueue> monitors = new LinkedHashSet<>();
    private volatile boolean hasSubscribers;
    private volatile boolean hasMonitors;

    public ChannelRegistry(EffectLog log) {
        this.log = log;
    }

    public Subscriber newSubscriber(MemoryAllowance allowance, PushRecipient recipient) {
        return new Subscriber(this, allowance, new PushQueue(log, allowance, recipient));
    }

    /** Whether anyone has a channel or a pattern. It costs one read. */
    public boolean hasSubscribers() {
        return hasSubscribers;
    }

    /**
     * Queues a copy of a message. It is sent once the log has kept the position that its unit ends
     * at, and never if that is lost.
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
        return send(
                new ChannelMessage(
                        kind,
                        null,
                        Bytes.of(channel.toArray()),
                        Bytes.of(payload.toArray()),
                        logPosition));
    }

    public boolean hasMonitors() {
        return hasMonitors;
    }

    public synchronized void showMonitors(String line) {
        var _ = offer(new MonitorLine(line), monitors);
    }

    synchronized void setMonitor(PushQueue pushQueue, boolean on) {
        var _ = on ? monitors.add(pushQueue) : monitors.remove(pushQueue);
        hasMonitors = !monitors.isEmpty();
    }

    /** The names that have a subscriber. */
    public synchronized List<Bytes> names(SubscriptionKind kind) {
        return List.copyOf(of(kind).keySet());
    }

    /** How many names have a subscriber. */
    public synchronized int count(SubscriptionKind kind) {
        return of(kind).size();
    }

    public synchronized int subscribers(SubscriptionKind kind, Bytes name) {
        return of(kind).getOrDefault(name, Set.of()).size();
    }

    synchronized void add(SubscriptionKind kind, Bytes name, PushQueue pushQueue) {
        of(kind).computeIfAbsent(name, _ -> new LinkedHashSet<>(2)).add(pushQueue);
        noteChange();
    }

    synchronized void remove(SubscriptionKind kind, Bytes name, PushQueue pushQueue) {
        Set<PushQueue> mailboxes = of(kind).get(name);
        if (mailboxes != null && mailboxes.remove(pushQueue) && mailboxes.isEmpty()) {
            of(kind).remove(name);
            noteChange();
        }
    }

    private synchronized int send(ChannelMessage message) {
        int reached = offer(message, of(message.kind()).getOrDefault(message.channel(), Set.of()));
        if (message.kind() == SubscriptionKind.CHANNEL) {
            for (Map.Entry<Bytes, Set<PushQueue>> pattern : patterns.entrySet()) {
                if (Glob.matches(pattern.getKey(), message.channel())) {
                    reached += offer(message.matching(pattern.getKey()), pattern.getValue());
                }
            }
        }
        return reached;
    }

    private static int offer(PushMessage message, Set<PushQueue> mailboxes) {
        for (PushQueue pushQueue : mailboxes) {
            pushQueue.offer(message);
        }
        return mailboxes.size();
    }

    private void noteChange() {
        hasSubscribers = !channels.isEmpty() || !patterns.isEmpty();
    }

    private Map<Bytes, Set<PushQueue>> of(SubscriptionKind kind) {
        return switch (kind) {
            case CHANNEL -> channels;
            case PATTERN -> patterns;
            case SHARD_CHANNEL -> shardChannels;
        };
    }
}
