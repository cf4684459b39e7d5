package dev.olivine.storage.value;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.UnreadableValueException;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.WrongTypeException;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.table.PackedEntry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;

/**
 * A key with its value and deadline. Asking for a value of another type than it has throws {@link
 * WrongTypeException}.
 *
 * <p>An entry from a {@code Database} is valid, as are the views that it gives, until its key next
 * changes or its shard is unlocked. One from a {@code Snapshot} or an {@code OrderedSnapshot} never
 * changes. Of large values, an {@code OrderedSnapshot} gives only strings.
 */
public final class Entry {
    /** The deadline of a key that does not expire. Real deadlines are not negative. */
    public static final long NO_DEADLINE = EntryLayout.NO_DEADLINE;

    public final @Nullable LargeValue body;
    private final byte[] array;
    private final int at;
    private final ValueSupplier values;

    public Entry(PackedEntry packed, @Nullable LargeValue body, ValueSupplier values) {
        this.array = packed.array();
        this.at = packed.at();
        this.body = body;
        this.values = values;
    }

    /**
     * Returns the value of a key that may be absent, which many commands take to be the empty
     * string.
     */
    public static Bytes valueOrEmpty(@Nullable Entry entry) {
        return entry == null ? Bytes.EMPTY : entry.value();
    }

    /** Returns the length of {@link #valueOrEmpty}, which is known without reading it. */
    public static int lengthOrZero(@Nullable Entry entry) {
        return entry == null ? 0 : entry.length();
    }

    /** Returns the stored form. It is made on each call, which the compiler can then do without. */
    public PackedEntry packed() {
        return new PackedEntry(array, at);
    }

    public Bytes key() {
        return packed().key();
    }

    public ValueType type() {
        return packed().type();
    }

    /** Returns the name that the TYPE command gives. */
    public String typeName() {
        return type() == ValueType.MODULE ? packed().moduleName().toString() : type().label();
    }

    public boolean isString() {
        return packed().isString();
    }

    /**
     * A string's value, from memory or from disk. Ask for it before changing anything. Of a string
     * that has several {@link #chunks} it is a copy.
     *
     * @throws UnreadableValueException if it is on disk and cannot be read
     */
    public Bytes value() {
        requireString();
        if (body instanceof LargeString string) {
            return string.range(0, string.size());
        }
        return packed().isCold() ? coldValue() : packed().value();
    }

    /**
     * Returns a string's bytes from one index up to but not including another. It costs only those.
     */
    public Bytes range(int from, int to) {
        return body instanceof LargeString string
                ? string.range(from, to)
                : value().slice(from, to);
    }

    /**
     * Returns views that make up a string. All but the last have {@link LargeString#CHUNK_BYTES}.
     */
    public List<Bytes> chunks() {
        return body instanceof LargeString string ? string.chunks() : List.of(value());
    }

    /**
     * Returns a string, cut off after so many bytes. It serves a caller that rejects any string of
     * that length, and so need not copy a large one.
     */
    public Bytes prefix(int most) {
        return range(0, Math.min(length(), most));
    }

    /** Returns the heap that {@link #value} takes to join a string's chunks. */
    public int joinCost() {
        return body instanceof LargeString && length() > LargeString.CHUNK_BYTES ? length() : 0;
    }

    /** Returns a string's value in a new array. Joining its chunks makes one already. */
    public byte[] copyValue() {
        return joinCost() > 0 ? value().array() : value().toArray();
    }

    /** Returns a string's length. */
    public int length() {
        requireString();
        return body == null ? packed().valueLength() : body.size();
    }

    /**
     * Returns a list, set, sorted set or hash, only to be read from end to end. A hash's field can
     * also be looked up by a {@code Key}, and is then found even if it is due.
     */
    public CollectionValue collection() {
        CollectionValue collection =
                switch (type()) {
                    case STRING, STREAM, MODULE -> throw new WrongTypeException();
                    case LIST -> new ListValue();
                    case SET -> new SetValue();
                    case SORTED_SET -> new SortedSetValue();
                    case HASH -> new HashValue();
                };
        collection.open(null, null, this);
        return collection;
    }

    /** Returns a stream, only to be read. */
    public StreamValue stream() {
        return new StreamValue(null, null, this);
    }

    /** Returns the value of a {@code ModuleType}, only to be read. */
    public ModuleBody<?> module() {
        if (type() != ValueType.MODULE) {
            throw new WrongTypeException();
        }
        return (ModuleBody<?>) Objects.requireNonNull(body, "this entry does not show its value");
    }

    /** Returns about how much heap a copy of the value would take. */
    public long heapBytes() {
        return body == null ? packed().valueLength() : body.heapBytes();
    }

    /** Returns how much heap the entry and its large value take now. */
    public long footprintBytes() {
        return packed().heapBytes() + (body == null ? 0 : body.heapBytes());
    }

    /** Returns when the key expires, in Unix milliseconds, or {@link #NO_DEADLINE}. */
    public long deadline() {
        return packed().deadline();
    }

    public boolean expires() {
        return deadline() != NO_DEADLINE;
    }

    /** Returns where the value is, if it is not in memory. */
    public @Nullable ValueLocation coldLocation() {
        return packed().isCold() ? packed().location() : null;
    }

    /** Records where the log has put this value, so that it can leave memory without a write. */
    public void locate(long address) {
        // The key may have changed since. A block in a slab could by now hold another key.
        if (packed().isLone() && packed().isDiskBacked()) {
            packed().setDiskAddress(address);
        }
    }

    /** Returns the large value, or null if it is compact, of an entry that must have a type. */
    @Nullable LargeValue bodyOfType(ValueType wanted) {
        if (type() != wanted) {
            throw new WrongTypeException();
        } else if (packed().hasBody() && body == null) {
            throw new IllegalStateException("this entry does not show its elements");
        }
        return body;
    }

    private void requireString() {
        if (!isString()) {
            throw new WrongTypeException();
        }
    }

    private Bytes coldValue() {
        try {
            return values.read(packed().location());
        } catch (UnreadableValueException e) {
            throw e.of(key());
        }
    }
}
