package dev.olivine.server.pubsub;

import dev.olivine.persistence.log.Log;
import dev.olivine.protocol.Allowance;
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
public final class Channels {
    private final Log log;
    private final Map<Bytes, Set<Mailbox>> channels = new HashMap<>();
    private final Map<Bytes, Set<Mailbox>> patterns = new LinkedHashMap<>();
    private final Map<Bytes, Set<Mailbox>> shardChannels = new HashMap<>();
    private final Set<Mailbox> monitors = new LinkedHashSet<>();
    private volatile boolean hasSubscribers;
    private volatile boolean hasMonitors;

    public Channels(Log log) {
        this.log = log;
    }

    public Subscriber newSubscriber(Allowance allowance, Recipient recipient) {
        return new Subscriber(this, allowance, new Mailbox(log, allowance, recipient));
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
            Kind kind, Bytes channel, Bytes payload, CompletableFuture<Long> logPosition) {
        if (kind == Kind.CHANNEL && !hasSubscribers) {
            return 0;
        }
        return send(
                new Message(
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

    synchronized void setMonitor(Mailbox mailbox, boolean on) {
        var _ = on ? monitors.add(mailbox) : monitors.remove(mailbox);
        hasMonitors = !monitors.isEmpty();
    }

    /** The names that have a subscriber. */
    public synchronized List<Bytes> names(Kind kind) {
        return List.copyOf(of(kind).keySet());
    }

    /** How many names have a subscriber. */
    public synchronized int count(Kind kind) {
        return of(kind).size();
    }

    public synchronized int subscribers(Kind kind, Bytes name) {
        return of(kind).getOrDefault(name, Set.of()).size();
    }

    synchronized void add(Kind kind, Bytes name, Mailbox mailbox) {
        of(kind).computeIfAbsent(name, _ -> new LinkedHashSet<>(2)).add(mailbox);
        noteChange();
    }

    synchronized void remove(Kind kind, Bytes name, Mailbox mailbox) {
        Set<Mailbox> mailboxes = of(kind).get(name);
        if (mailboxes != null && mailboxes.remove(mailbox) && mailboxes.isEmpty()) {
            of(kind).remove(name);
            noteChange();
        }
    }

    private synchronized int send(Message message) {
        int reached = offer(message, of(message.kind()).getOrDefault(message.channel(), Set.of()));
        if (message.kind() == Kind.CHANNEL) {
            for (Map.Entry<Bytes, Set<Mailbox>> pattern : patterns.entrySet()) {
                if (Glob.matches(pattern.getKey(), message.channel())) {
                    reached += offer(message.matching(pattern.getKey()), pattern.getValue());
                }
            }
        }
        return reached;
    }

    private static int offer(Mail message, Set<Mailbox> mailboxes) {
        for (Mailbox mailbox : mailboxes) {
            mailbox.offer(message);
        }
        return mailboxes.size();
    }

    private void noteChange() {
        hasSubscribers = !channels.isEmpty() || !patterns.isEmpty();
    }

    private Map<Bytes, Set<Mailbox>> of(Kind kind) {
        return switch (kind) {
            case CHANNEL -> channels;
            case PATTERN -> patterns;
            case SHARD_CHANNEL -> shardChannels;
        };
    }
}
