package dev.olivine.server.session;

import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.Subscriber;

import org.jspecify.annotations.Nullable;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** The clients that are connected now. */
public final class ClientRegistry {
    /** A session, its connection and its memory. */
    public record Client(
            ClientSession session, ClientConnection link, ClientMemoryAccount account) {
        /** Returns the client's subscriber, which is made at the first use. */
        public Subscriber subscriberOf(ChannelRegistry channels) {
            return session.subscriptions()
                    .subscriberOr(() -> channels.newSubscriber(account, link));
        }
    }

    private final AtomicLong lastId = new AtomicLong();
    private final Map<Long, Client> byId = new ConcurrentHashMap<>();

    private final Set<Long> replicas = ConcurrentHashMap.newKeySet();
    private final LongAdder watching = new LongAdder();

    public long nextId() {
        return lastId.incrementAndGet();
    }

    /** Returns false, and adds nothing, if there are {@code max} clients already. */
    public synchronized boolean add(Client client, int max) {
        client.session().multi().watchingClients = watching;
        return byId.size() < max && byId.putIfAbsent(client.session().id(), client) == null;
    }

    public int count() {
        return byId.size();
    }

    /** Makes a client a replica, for as long as it is connected. */
    public void noteReplica(ClientSession session) {
        session.setFlag(ClientFlag.REPLICA, true);
        replicas.add(session.id());
        replicas.retainAll(byId.keySet()); // It may have been killed just now.
    }

    public int countReplicas() {
        return replicas.size();
    }

    /** Returns how many clients watch a key. */
    public long watching() {
        return watching.sum();
    }

    public void remove(ClientSession session) {
        byId.remove(session.id());
        replicas.remove(session.id());
    }

    public @Nullable Client of(ClientSession session) {
        return withId(session.id());
    }

    public @Nullable Client withId(long id) {
        return byId.get(id);
    }

    /** Returns the clients, oldest first. */
    public List<Client> all() {
        return byId.values().stream()
                .sorted(Comparator.comparingLong(client -> client.session().id()))
                .toList();
    }
}
