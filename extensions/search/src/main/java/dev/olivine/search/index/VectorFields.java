package dev.olivine.search.index;

import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.vector.InvalidVectorException;
import dev.olivine.search.vector.VectorIndex;
import dev.olivine.search.vector.VectorMatches;
import dev.olivine.server.dispatch.api.CommandException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;

/**
 * The vector indexes of one index, which know a document by its slot. Unlike the rest they change
 * in place, and so have a lock.
 */
public final class VectorFields {
    private final Map<FieldDefinition, VectorIndex> indexes = new HashMap<>();
    private final ReadWriteLock lock = new ReentrantReadWriteLock();
    private volatile long heapBytes;

    VectorFields(List<FieldDefinition> fields) {
        for (FieldDefinition field : fields) {
            if (field.type() == FieldType.VECTOR) {
                indexes.put(field, VectorIndex.create(field.vectorSpec()));
            }
        }
    }

    public VectorMatches search(FieldDefinition field, Function<VectorIndex, VectorMatches> query) {
        lock.readLock().lock();
        try {
            return query.apply(Objects.requireNonNull(indexes.get(field)));
        } catch (InvalidVectorException e) {
            throw new CommandException(
                    "Error parsing vector similarity query: query " + e.getMessage());
        } finally {
            lock.readLock().unlock();
        }
    }

    public long heapBytes() {
        return heapBytes;
    }

    Set<FieldDefinition> fields() {
        return indexes.keySet();
    }

    /** Gives a slot the vectors among a document's values, in place of any that it had. */
    void replace(int slot, Function<FieldDefinition, List<byte[]>> vectors) {
        if (indexes.isEmpty()) {
            return;
        }
        lock.writeLock().lock();
        try {
            indexes.forEach(
                    (field, index) -> {
                        index.remove(slot);
                        vectors.apply(field).forEach(vector -> index.add(slot, vector));
                    });
            heapBytes = indexes.values().stream().mapToLong(VectorIndex::memoryBytes).sum();
        } finally {
            lock.writeLock().unlock();
        }
    }
}
