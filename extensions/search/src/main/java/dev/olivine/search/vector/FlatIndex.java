package dev.olivine.search.vector;

import dev.olivine.search.vector.VectorStore.VectorProbe;

import org.jspecify.annotations.Nullable;

import java.util.PrimitiveIterator;

/** Compares a query with every vector, or with those of a filter's documents. */
sealed class FlatIndex implements VectorIndex permits HnswIndex {
    private static final int BATCH_SIZE = 32;

    final SlotTable slots = new SlotTable();
    final VectorStore store;
    private final VectorSpec spec;

    FlatIndex(VectorSpec spec) {
        this.spec = spec;
        this.store = new VectorStore(spec);
    }

    @Override
    public final VectorSpec spec() {
        return spec;
    }

    @Override
    public final void add(int id, byte[] vector) {
        VectorProbe probe = store.probe(vector);
        int slot = slots.allocate(id);
        store.put(slot, probe);
        added(slot, probe);
    }

    @Override
    public final boolean remove(int id) {
        int before = slots.size();
        for (int slot = slots.freeFirst(id); slot != SlotTable.NONE; slot = slots.freeFirst(id)) {
            store.remove(slot);
            removed(slot);
        }
        return slots.size() < before;
    }

    @Override
    public final boolean contains(int id) {
        return slots.first(id) != SlotTable.NONE;
    }

    @Override
    public VectorMatches nearest(
            byte[] query, int k, int efRuntime, @Nullable IdFilter filter, Runnable checkpoint) {
        return scan(store.probe(query), MatchCollector.nearest(k), filter, checkpoint);
    }

    @Override
    public VectorMatches within(byte[] query, double radius, double epsilon, Runnable checkpoint) {
        return scan(store.probe(query), MatchCollector.within(radius), null, checkpoint);
    }

    @Override
    public final int vectorCount() {
        return slots.size();
    }

    @Override
    public long memoryBytes() {
        return slots.memoryBytes() + store.memoryBytes();
    }

    /** Runs after a vector has been stored. */
    void added(int slot, VectorProbe probe) {}

    /** Runs after a vector has been dropped. */
    void removed(int slot) {}

    final VectorMatches scan(
            VectorProbe probe,
            MatchCollector matches,
            @Nullable IdFilter filter,
            Runnable checkpoint) {
        if (filter != null) {
            return scanIds(probe, matches, filter.ids(), checkpoint);
        }
        boolean hasOneVectorEach = slots.size() == slots.documentCount();
        int[] batch = new int[BATCH_SIZE];
        for (int slot = 0; slot < slots.end(); ) {
            int count = 0;
            for (; count < batch.length && slot < slots.end(); slot++) {
                int id = slots.idOf(slot);
                if (id != SlotTable.NONE && (hasOneVectorEach || slots.first(id) == slot)) {
                    batch[count++] = slot;
                }
            }
            offerDocuments(probe, batch, count, matches, checkpoint);
        }
        return matches.finish();
    }

    final VectorMatches scanIds(
            VectorProbe probe,
            MatchCollector matches,
            PrimitiveIterator.OfInt ids,
            Runnable checkpoint) {
        int[] batch = new int[BATCH_SIZE];
        while (ids.hasNext()) {
            int count = 0;
            for (int i = 0; i < batch.length && ids.hasNext(); i++) {
                int slot = slots.first(ids.nextInt());
                if (slot != SlotTable.NONE) {
                    batch[count++] = slot;
                }
            }
            offerDocuments(probe, batch, count, matches, checkpoint);
        }
        return matches.finish();
    }

    private void offerDocuments(
            VectorProbe probe,
            int[] firstSlots,
            int count,
            MatchCollector matches,
            Runnable checkpoint) {
        checkpoint.run();
        probe.prefetch(firstSlots, count);
        if (matches.bound() == Double.POSITIVE_INFINITY) {
            probe.prefetchElements(firstSlots, count);
        }
        for (int i = 0; i < count; i++) {
            offerDocument(probe, firstSlots[i], matches);
        }
    }

    private void offerDocument(VectorProbe probe, int firstSlot, MatchCollector matches) {
        double nearest = Double.NaN;
        for (int slot = firstSlot; slot != SlotTable.NONE; slot = slots.next(slot)) {
            if (!probe.isSurelyBeyond(slot, matches.bound())) {
                double distance = probe.distanceTo(slot);
                nearest = nearest < distance ? nearest : distance;
            }
        }
        if (!Double.isNaN(nearest)) {
            matches.offer(slots.idOf(firstSlot), nearest);
        }
    }
}
