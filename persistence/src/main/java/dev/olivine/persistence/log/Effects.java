package dev.olivine.persistence.log;

import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import java.util.ArrayList;
import java.util.List;

/**
 * The commands that repeat what a unit did, at whatever time they are replayed.
 *
 * <p>Their bytes are not copied until the unit ends, so they must not change before that. A
 * request's bytes are safe. A stored value's are not, because the same unit may edit it in place.
 */
public final class Effects {
    /** One command in one database. */
    public sealed interface Effect {
        int database();
    }

    /** A request that is logged exactly as it came. */
    public record Encoded(int database, Bytes resp) implements Effect {}

    /** A command that is logged in place of a request whose result depends on time or chance. */
    public record Words(int database, List<Bytes> words) implements Effect {}

    /** A SET that stores an entry as it is now. The log tells the entry where its value went. */
    public record Set(int database, Bytes key, Bytes value, long deadline, Entry entry)
            implements Effect {}

    private static final int KEPT_CAPACITY = 1024;

    private List<Effect> effects = new ArrayList<>();
    private long follows;

    /** Makes these effects come after a position in the log. */
    public void follow(long position) {
        follows = position;
    }

    public long follows() {
        return follows;
    }

    public void add(int database, Request request) {
        effects.add(
                new Encoded(database, new Bytes(request.data(), request.start(), request.size())));
    }

    public void add(int database, Bytes... words) {
        effects.add(new Words(database, List.of(words)));
    }

    public void addSet(int database, Bytes key, Bytes value, Entry entry) {
        effects.add(new Set(database, key, value, entry.deadline(), entry));
    }

    public int size() {
        return effects.size();
    }

    public Effect get(int index) {
        return effects.get(index);
    }

    public void clear() {
        if (effects.size() > KEPT_CAPACITY) {
            effects = new ArrayList<>();
        } else {
            effects.clear();
        }
    }
}
