package dev.olivine.server.events.keyspace;

import dev.olivine.server.config.EventClasses;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.keyspace.ChangeObserver;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Turns what one unit does into Redis's events.
 *
 * <p>The gateway says which keys change, so no command can forget one. The command only gives the
 * change a name, by default its own; the class follows from the key's type. Events such as "del",
 * "expire", "new" and "expired" need nothing from the command.
 */
public final class KeyspaceNotifier implements ChangeObserver {
    private static final char GENERIC = 'g';

    /** A key's bytes are one character each. */
    private record Event(int database, String key, String name) {}

    private final EventClasses wanted;
    private final ChannelRegistry channels;
    private final boolean hidesDatabase;
    private final Supplier<CompletableFuture<Long>> logPosition;
    private @Nullable String name;

    /** The last change to a collection under this name. Its other elements add no event. */
    private @Nullable Event lastEdit;

    /** Takes what gives the position that the unit will end at, for which its events wait. */
    public KeyspaceNotifier(
            EventClasses wanted,
            ChannelRegistry channels,
            boolean hidesDatabase,
            Supplier<CompletableFuture<Long>> logPosition) {
        this.hidesDatabase = hidesDatabase;
        this.logPosition = logPosition;
        this.wanted = wanted;
        this.channels = channels;
    }

    /** Names the changes that follow. With null, writes, deletions and deadlines are no events. */
    public void name(@Nullable String name) {
        this.name = name;
        lastEdit = null;
    }

    /** Adds an event that is of no type. */
    public void generic(int database, Bytes key, String eventName) {
        add(eventName.equals("new") ? 'n' : GENERIC, database, key, eventName);
    }

    /** Adds an event of a type's class. */
    public void typed(ValueType type, int database, Bytes key, String eventName) {
        add(letter(type), database, key, eventName);
    }

    @Override
    public void written(int database, Entry entry, boolean created) {
        if (created) {
            generic(database, entry.key(), "new");
        }
        edited(database, entry.key(), entry.type());
    }

    @Override
    public void drained(int database, Key key, ValueType type) {
        edited(database, key, type);
    }

    @Override
    public void removed(int database, Key key, Removal why) {
        switch (why) {
            case EXPIRED -> add('x', database, key, "expired");
            case EVICTED -> add('e', database, key, "evicted");
            case EMPTIED -> generic(database, key, "del");
            case DELETED -> ifNamed(database, key, "del");
        }
    }

    @Override
    public void deadlineChanged(int database, Key key, long deadline) {
        ifNamed(database, key, deadline != Entry.NO_DEADLINE ? "expire" : "persist");
    }

    @Override
    public void fieldsExpired(int database, Key key, List<Bytes> fields) {
        add('x', database, key, "hexpired");
    }

    @Override
    public void missed(int database, Key key) {
        add('m', database, key, "keymiss");
    }

    private void publish(Event event) {
        int database = hidesDatabase ? 0 : event.database();
        if (wanted.has('K')) {
            publish("__keyspace@" + database + "__:" + event.key(), event.name());
        }
        if (wanted.has('E')) {
            publish("__keyevent@" + database + "__:" + event.name(), event.key());
        }
    }

    private void publish(String channel, String message) {
        channels.publish(
                SubscriptionKind.CHANNEL, Bytes.of(channel), Bytes.of(message), logPosition.get());
    }

    private void edited(int database, Bytes key, ValueType type) {
        if (name != null && wanted.has(letter(type))) {
            Event event = new Event(database, key.toString(), name);
            if (type == ValueType.STRING || !event.equals(lastEdit)) {
                publish(event);
                lastEdit = event;
            }
        }
    }

    private void ifNamed(int database, Key key, String eventName) {
        if (name != null) {
            generic(database, key, eventName);
        }
    }

    private void add(char letter, int database, Bytes key, String eventName) {
        if (wanted.has(letter)) {
            publish(new Event(database, key.toString(), eventName));
        }
    }

    private static char letter(ValueType type) {
        return switch (type) {
            case STRING -> '$';
            case LIST -> 'l';
            case SET -> 's';
            case SORTED_SET -> 'z';
            case HASH -> 'h';
            case STREAM -> 't';
        };
    }
}
