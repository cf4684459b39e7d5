package dev.olivine.persistence.rdb;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactMembers;
import dev.olivine.storage.compact.CompactSortedSet;
import dev.olivine.storage.compact.MemberPacker;
import dev.olivine.storage.keyspace.CollectionLookup;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.jspecify.annotations.Nullable;

import java.io.IOException;

/**
 * Stores a value that is being read, in place of whatever its key holds. A collection without
 * elements leaves the key as it was.
 *
 * <p>Members go to a {@link MemberPacker} for as long as it takes them. From the first that it
 * refuses, they fill an ordinary collection.
 */
public class KeyBuilder implements ValueSink, ElementSink {
    private final LockedKeyspace locked;
    private final Database db;
    private final Key key;
    private final long deadline;
    private final MemberPacker packer;

    /** Null while the packer has the members. */
    private @Nullable CollectionValue collection;

    private ValueType type = ValueType.STRING;

    /**
     * The caller must have the key's shard locked when the value arrives.
     *
     * @param packer it may serve one key after another
     */
    public KeyBuilder(
            LockedKeyspace locked, int database, Key key, long deadline, MemberPacker packer) {
        this.packer = packer;
        this.locked = locked;
        this.db = locked.database(database);
        this.key = key;
        this.deadline = deadline;
    }

    @Override
    public void string(Bytes value, long offset) throws IOException {
        db.put(key, value, deadline);
    }

    @Override
    public ElementSink collection(ValueType type) {
        this.type = type;
        CompactLimits limits = db.compactLimits();
        switch (type) {
            case HASH -> packer.begin(limits.hash());
            case SET -> packer.begin(limits.set());
            case SORTED_SET -> packer.begin(limits.sortedSet());
            default -> beginFilling();
        }
        return this;
    }

    @Override
    public void add(Element name, Element value, double score, long fieldDeadline) {
        if (collection != null) {
            fill(collection, name, value, score, fieldDeadline);
        } else if (fieldDeadline != NO_DEADLINE || !pack(name, value, score)) {
            fill(unpack(), name, value, score, fieldDeadline);
        }
    }

    @Override
    public StreamSink stream() {
        type = ValueType.STREAM;
        return new StreamBuilder(db.overwriting().stream(key));
    }

    @Override
    public void module(ModuleReader value) throws IOException {
        db.put(key, value.read(db.moduleTypes()), deadline);
    }

    @Override
    public void end() {
        if (type == ValueType.STRING) {
            return;
        }
        Bytes compact =
                collection != null
                        ? collection.filledBytes()
                        : isStream() ? Bytes.EMPTY : packer.finish();
        if (compact.length() > 0) {
            storeCompact(type, compact);
        } else if ((isStream() || (collection != null && !collection.isEmpty()))
                && deadline != NO_DEADLINE) {
            db.setDeadline(key, deadline);
        }
    }

    /**
     * Is called before a large collection is stored, for a subclass that has not locked the shard.
     */
    protected void lockShard() {}

    /** Stores a compact collection, which is built apart from the keyspace. */
    protected void storeCompact(ValueType type, Bytes value) {
        db.put(key, type, value, deadline);
    }

    private boolean isStream() {
        return type == ValueType.STREAM;
    }

    private boolean pack(Element name, Element value, double score) {
        if (type == ValueType.HASH) {
            return packer.addField(name, value);
        }
        return type == ValueType.SET ? packer.addMember(name) : packer.addScored(name, score);
    }

    /** Moves the packer's members to an ordinary collection. */
    private CollectionValue unpack() {
        CollectionValue filled = beginFilling();
        CompactMembers packed = packer.finishAs(type);
        Element name = new Element();
        Element value = new Element();
        for (int index = 0; index < packed.count(); index++) {
            packed.readName(index, name);
            packed.readValue(index, value);
            double score = packed instanceof CompactSortedSet set ? set.score(index) : 0;
            fill(filled, name, value, score, NO_DEADLINE);
        }
        return filled;
    }

    private CollectionValue beginFilling() {
        CollectionLookup empty = db.overwriting();
        collection =
                switch (type) {
                    case LIST -> empty.list(key);
                    case SET -> empty.set(key);
                    case SORTED_SET -> empty.sortedSet(key);
                    case HASH -> empty.hash(key);
                    default -> throw new IllegalArgumentException(type + " has no such elements");
                };
        collection.beginLoading(this::lockShard);
        return collection;
    }

    private void fill(
            CollectionValue filled, Element name, Element value, double score, long fieldDeadline) {
        if (filled instanceof ListValue list) {
            list.push(false, name.bytes());
        } else if (filled instanceof SetValue set) {
            set.add(name);
        } else if (filled instanceof SortedSetValue set) {
            set.put(name.bytes(), score);
        } else if (fieldDeadline == NO_DEADLINE || !locked.hasPassed(fieldDeadline)) {
            ((HashValue) filled).put(name.bytes(), value.bytes(), fieldDeadline);
        }
    }
}
