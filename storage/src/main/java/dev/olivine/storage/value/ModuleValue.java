package dev.olivine.storage.value;

import dev.olivine.storage.Key;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ValueType;

import org.jspecify.annotations.Nullable;

import java.util.Objects;
import java.util.function.Function;

/**
 * A key of a {@link ModuleType} as one command sees it. It is valid until the key changes by other
 * means, or the command ends.
 *
 * <p>Every change goes through {@link #set} or {@link #edit}. Those keep snapshots, rollbacks, the
 * memory count, WATCH and keyspace events right, and make the server log the command.
 */
public final class ModuleValue<V> {
    private final CollectionStore store;
    private final Key key;
    private final ModuleType<V> type;
    private @Nullable ModuleBody<V> body;

    /**
     * Takes the key's entry, or null if it is absent.
     *
     * @throws WrongTypeException if the entry is of another type
     */
    public ModuleValue(CollectionStore store, Key key, ModuleType<V> type, @Nullable Entry entry) {
        this.store = store;
        this.key = key;
        this.type = type;
        this.body = entry == null ? null : entry.module().as(type);
    }

    /** Returns the value, only to be read, or null if the key is absent. */
    public @Nullable V get() {
        return body == null ? null : body.value();
    }

    /**
     * Stores a new value, which the caller must not change again. An existing key keeps its TTL.
     */
    public void set(V value) {
        boolean existed = body != null;
        body = new ModuleBody<>(type, value);
        store.put(key, ValueType.MODULE, body, existed);
    }

    /** Returns the bytes that {@link #edit} would allocate to copy a value that is shared. */
    public long editCost() {
        return body != null && (body.isShared() || store.forksBeforeEdit(key))
                ? body.copyBytes()
                : 0;
    }

    /**
     * Changes the value of a key that exists, and returns what the change returns.
     *
     * @param change must not throw, so check the arguments first. The log cannot repeat half of a
     *     command, so the server stops if one fails after it has changed a key.
     */
    public <R> R edit(Function<V, R> change) {
        ModuleBody<V> edited = Objects.requireNonNull(body, "an absent key cannot be edited");
        store.beginEdit(key);
        try {
            return change.apply(edited.valueToEdit());
        } finally {
            store.endEditKeepingKey(key, true);
        }
    }
}
