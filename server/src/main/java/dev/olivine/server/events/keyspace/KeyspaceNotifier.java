package dev.olivine.server.events.keyspace;

import dev.olivine.protocol.Integers;
import dev.olivine.server.config.value.EventClasses;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.change.ChangeObserver;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Publishes Redis's keyspace notifications for the changes of one unit of work.
 *
 * <p>Storage reports every changed key to this observer, so no command can forget one. A command
 * supplies only the event's name, which defaults to the command's own; the event's class follows
 * from the key's type. Events such as "del", "expire", "new" and "expired" need nothing from the
 * command.
 */
public final class KeyspaceNotifier implements ChangeObserver {
    private static final char GENERIC = 'g';

    private static final Bytes KEYSPACE = Bytes.of("__keyspace@");
    private static final Bytes KEYEVENT = Bytes.of("__keyevent@");
    private static final Bytes AFTER_DATABASE = Bytes.of("__:");

    private final EventClasses wanted;
    private final ChannelRegistry channels;
    private final boolean hidesDatabase;
    private final Supplier<CompletableFuture<Long>> logPosition;
    private @Nullable String name;

    /**
     * The collection of the last event with this name, so that changing many of its elements
     * publishes only one.
     */
    private @Nullable Bytes lastEditedKey;

    private int lastEditedDatabase;

    /**
     * Creates the notifier for one unit of work.
     *
     * @param hidesDatabase whether channel names show database 0 instead of the actual one
     * @param logPosition supplies the log position at which the unit will end. Its events are not
     *     sent before the log has reached it.
     */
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

    /**
     * Sets the event name for the changes that follow. Null suppresses the events for writes,
     * deletions and TTL changes.
     */
    public void name(@Nullable String name) {
        this.name = name;
        lastEditedKey = null;
    }

    /** Publishes an event of the generic class, or of the new-key class for "new". */
    public void publishGeneric(int database, Bytes key, String eventName) {
        add(eventName.equals("new") ? 'n' : GENERIC, database, key, eventName);
    }

    /** Publishes an event of the class that belongs to a value type. */
    public void publishTyped(ValueType type, int database, Bytes key, String eventName) {
        add(letter(type), database, key, eventName);
    }

    @Override
    public void written(int database, Entry entry, boolean created) {
        if (created) {
            publishGeneric(database, entry.key(), "new");
        }
        edited(database, entry.key(), entry.type());
    }

    @Override
    public void lastElementRemoved(int database, Key key, ValueType type) {
        edited(database, key, type);
    }

    @Override
    public void removed(int database, Key key, Removal why) {
        switch (why) {
            case EXPIRED -> add('x', database, key, "expired");
            case EVICTED -> add('e', database, key, "evicted");
            case EMPTIED -> publishGeneric(database, key, "del");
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

    private void publish(int database, Bytes key, String eventName) {
        int shown = hidesDatabase ? 0 : database;
        Bytes event = Bytes.of(eventName);
        if (wanted.has('K')) {
            publish(channel(KEYSPACE, shown, key), event);
        }
        if (wanted.has('E')) {
            publish(channel(KEYEVENT, shown, event), key);
        }
    }

    private void publish(Bytes channel, Bytes message) {
        channels.publish(SubscriptionKind.CHANNEL, channel, message, logPosition.get());
    }

    private static Bytes channel(Bytes prefix, int database, Bytes subject) {
        byte[] text =
                new byte
                        [prefix.length()
                                + Integers.MAX_LENGTH
                                + AFTER_DATABASE.length()
                                + subject.length()];
        prefix.copyTo(text, 0);
        int at = Integers.write(database, text, prefix.length());
        AFTER_DATABASE.copyTo(text, at);
        at += AFTER_DATABASE.length();
        subject.copyTo(text, at);
        return new Bytes(text, 0, at + subject.length());
    }

    private void edited(int database, Bytes key, ValueType type) {
        if (name == null || !wanted.has(letter(type))) {
            return;
        } else if (type == ValueType.STRING) {
            publish(database, key, name);
            lastEditedKey = null;
        } else if (database != lastEditedDatabase || !key.equals(lastEditedKey)) {
            publish(database, key, name);
            lastEditedKey = Bytes.of(key.toArray());
            lastEditedDatabase = database;
        }
    }

    private void ifNamed(int database, Key key, String eventName) {
        if (name != null) {
            publishGeneric(database, key, eventName);
        }
    }

    private void add(char letter, int database, Bytes key, String eventName) {
        if (wanted.has(letter)) {
            publish(database, key, eventName);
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
            case MODULE -> 'd';
        };
    }
}
