package dev.olivine.search.vector;

import java.util.Arrays;

/** Keeps the nearest of the documents that it is offered, in a heap with the farthest on top. */
final class MatchCollector {
    private final int limit;
    private final double radius;
    private int[] ids = new int[16];
    private double[] distances = new double[16];
    private int size;

    private MatchCollector(int limit, double radius) {
        this.limit = limit;
        this.radius = limit > 0 ? radius : Double.NEGATIVE_INFINITY;
    }

    static MatchCollector nearest(int k) {
        return new MatchCollector(k, Double.POSITIVE_INFINITY);
    }

    static MatchCollector within(double radius) {
        return new MatchCollector(Integer.MAX_VALUE, radius);
    }

    /** Returns the distance beyond which an offer is sure to be declined. */
    double bound() {
        return size > 0 && size == limit ? distances[0] : radius;
    }

    /** Offers a document that has not been offered before. */
    void offer(int id, double distance) {
        if (distance > radius) {
            return;
        }
        if (size < limit) {
            insert(id, distance);
        } else if (size > 0 && isFarther(0, id, distance)) {
            replaceFarthest(id, distance, size);
        }
    }

    /** Sorts the heap in place, after which the collector cannot be used. */
    VectorMatches finish() {
        for (int last = size - 1; last > 0; last--) {
            int id = ids[last];
            double distance = distances[last];
            set(last, ids[0], distances[0]);
            replaceFarthest(id, distance, last);
        }
        return new VectorMatches(ids, distances, size);
    }

    private void insert(int id, double distance) {
        if (size == ids.length) {
            ids = Arrays.copyOf(ids, size * 2);
            distances = Arrays.copyOf(distances, size * 2);
        }
        int at = size++;
        while (at > 0 && !isFarther((at - 1) / 2, id, distance)) {
            int parent = (at - 1) / 2;
            set(at, ids[parent], distances[parent]);
            at = parent;
        }
        set(at, id, distance);
    }

    private void replaceFarthest(int id, double distance, int end) {
        int at = 0;
        for (int child = 1; child < end; child = 2 * at + 1) {
            if (child + 1 < end && isFarther(child + 1, ids[child], distances[child])) {
                child++;
            }
            if (!isFarther(child, id, distance)) {
                break;
            }
            set(at, ids[child], distances[child]);
            at = child;
        }
        set(at, id, distance);
    }

    private boolean isFarther(int at, int id, double distance) {
        return distances[at] > distance || (distances[at] == distance && ids[at] > id);
    }

    private void set(int at, int id, double distance) {
        ids[at] = id;
        distances[at] = distance;
    }
}
