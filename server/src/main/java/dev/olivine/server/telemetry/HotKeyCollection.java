package dev.olivine.server.telemetry;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.server.telemetry.HeaviestKeys.WeightedKey;
import dev.olivine.storage.Bytes;

import java.util.BitSet;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.LongAdder;

/**
 * What one run of HOTKEYS has collected about the commands that have keys. Any thread may use it,
 * and only a sampled call takes its lock.
 */
public final class HotKeyCollection {
    /**
     * What to collect.
     *
     * @param count how many keys to report for each metric
     * @param seconds how long to collect, or 0 for until it is stopped
     * @param sampleRatio one call in so many is put down to its keys
     * @param slots the slots whose calls are sampled, or none for all. It must not be changed.
     */
    public record HotKeyOptions(
            boolean cpu, boolean net, int count, long seconds, int sampleRatio, BitSet slots) {}

    /** The time and the traffic of some calls. */
    public static final class CallCosts {
        private final LongAdder nanos = new LongAdder();
        private final LongAdder bytes = new LongAdder();

        public long micros() {
            return nanos.sum() / 1000;
        }

        public long bytes() {
            return bytes.sum();
        }

        void add(long callNanos, long callBytes) {
            nanos.add(callNanos);
            bytes.add(callBytes);
        }
    }

    public final HotKeyOptions options;
    public final CallCosts all = new CallCosts();
    public final CallCosts inSelectedSlots = new CallCosts();
    public final CallCosts sampled = new CallCosts();

    @GuardedBy("this")
    private final HeaviestKeys byNanos = new HeaviestKeys();

    @GuardedBy("this")
    private final HeaviestKeys byBytes = new HeaviestKeys();

    public HotKeyCollection(HotKeyOptions options) {
        this.options = options;
    }

    /**
     * Counts a call, and returns whether it is a sample, which the caller must then {@link #share}.
     *
     * @param slot its keys' slot, or a negative number outside a cluster
     */
    public boolean count(int slot, long nanos, long bytes) {
        all.add(nanos, bytes);
        if (!options.slots().isEmpty() && (slot < 0 || !options.slots().get(slot))) {
            return false;
        }
        inSelectedSlots.add(nanos, bytes);
        return ThreadLocalRandom.current().nextInt(options.sampleRatio()) == 0;
    }

    /** Divides a sampled call's time and bytes evenly among its keys. */
    public synchronized void share(List<Bytes> keys, long nanos, long bytes) {
        sampled.add(nanos, bytes);
        for (Bytes key : keys) {
            if (options.cpu()) {
                byNanos.add(key, nanos / keys.size());
            }
            if (options.net()) {
                byBytes.add(key, bytes / keys.size());
            }
        }
    }

    /** Returns the keys that took the most time, with their microseconds, rounded up. */
    public synchronized List<WeightedKey> hottestByMicros() {
        return byNanos.top(options.count()).stream()
                .map(hot -> new WeightedKey(hot.key(), Math.ceilDiv(hot.weight(), 1000)))
                .toList();
    }

    public synchronized List<WeightedKey> hottestByBytes() {
        return byBytes.top(options.count());
    }
}
