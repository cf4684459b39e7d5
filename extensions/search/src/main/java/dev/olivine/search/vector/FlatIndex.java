package dev.olivine.search.vector;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/** Compares a query with every vector. */
final class FlatIndex implements VectorIndex {
    private final VectorSpec spec;
    private final SlotTable slots = new SlotTable();
    private byte[][] vectors = {};

    FlatIndex(VectorSpec spec) {
        this.spec = spec;
    }

    @Override
    public VectorSpec spec() {
        return spec;
    }

    @Override
    public void add(int id, byte[] vector) {
        spec.check(vector);
        int slot = slots.allocate(id);
        if (slot >= vectors.length) {
            vectors = Arrays.copyOf(vectors, slots.capacity());
        }
        vectors[slot] = vector.clone();
    }

    @Override
    public boolean remove(int id) {
        boolean had = contains(id);
        for (int slot = slots.freeFirst(id); slot != SlotTable.NONE; slot = slots.freeFirst(id)) {
            vectors[slot] = new byte[0];
        }
        return had;
    }

    @Override
    public boolean contains(int id) {
        return slots.first(id) != SlotTable.NONE;
    }

    @Override
    public VectorMatches nearest(
            byte[] query, int k, int efRuntime, @Nullable IdFilter filter, Runnable checkpoint) {
        return scan(query, new MatchCollector(k, Double.POSITIVE_INFINITY), filter, checkpoint);
    }

    @Override
    public VectorMatches within(byte[] query, double radius, double epsilon, Runnable checkpoint) {
        return scan(query, new MatchCollector(Integer.MAX_VALUE, radius), null, checkpoint);
    }

    @Override
    public int vectorCount() {
        return slots.size();
    }

    @Override
    public long memoryBytes() {
        return slots.memoryBytes()
                + 4L * vectors.length
                + slots.size() * (16L + spec.vectorBytes());
    }

    private VectorMatches scan(
            byte[] query, MatchCollector matches, @Nullable IdFilter filter, Runnable checkpoint) {
        spec.check(query);
        for (int slot = 0; slot < slots.end(); slot++) {
            if (slot % 256 == 0) {
                checkpoint.run();
            }
            int id = slots.idOf(slot);
            if (id != SlotTable.NONE
                    && slots.first(id) == slot
                    && (filter == null || filter.contains(id))) {
                double nearest = Double.POSITIVE_INFINITY;
                for (int each = slot; each != SlotTable.NONE; each = slots.next(each)) {
                    nearest = Math.min(nearest, distance(query, vectors[each]));
                }
                matches.offer(id, nearest);
            }
        }
        return matches.finish();
    }

    private double distance(byte[] a, byte[] b) {
        double squares = 0;
        double dot = 0;
        double normA = 0;
        double normB = 0;
        for (int i = 0; i < spec.dimension(); i++) {
            double x = spec.type().element(a, i);
            double y = spec.type().element(b, i);
            squares += (x - y) * (x - y);
            dot += x * y;
            normA += x * x;
            normB += y * y;
        }
        double distance =
                switch (spec.metric()) {
                    case L2 -> squares;
                    case IP -> 1 - dot;
                    case COSINE -> normA * normB == 0 ? 1 : 1 - dot / Math.sqrt(normA * normB);
                };
        return spec.type() == VectorType.FLOAT64 ? distance : (float) distance;
    }
}
