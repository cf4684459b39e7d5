package dev.olivine.server.commands.admin;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.Persistence;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.storage.keyspace.KeyspaceTotals;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.function.LongSupplier;

/** Keeps the history behind INFO's command rate, peak memory, and counts since CONFIG RESETSTAT. */
public final class ServerStatistics {
    private static final int SAMPLES = 16;

    private record RateSample(long nanos, long commands) {}

    private final ServerCounters counters;
    private final CommandTable table;
    private final Persistence persistence;
    private final LongSupplier usedMemory;

    @GuardedBy("this")
    private final Deque<RateSample> samples = new ArrayDeque<>();

    @GuardedBy("this")
    private KeyspaceTotals atReset = new KeyspaceTotals(0, 0, 0, 0, 0, 0);

    @GuardedBy("this")
    private long peakMemory;

    public ServerStatistics(
            ServerCounters counters,
            CommandTable table,
            Persistence persistence,
            LongSupplier usedMemory) {
        this.persistence = persistence;
        this.counters = counters;
        this.table = table;
        this.usedMemory = usedMemory;
    }

    /** Samples the command count and the memory in use. Call it ten times a second. */
    public synchronized void sample() {
        if (samples.size() == SAMPLES) {
            samples.removeFirst();
        }
        samples.addLast(new RateSample(System.nanoTime(), table.calls()));
        peakMemory();
    }

    /** Resets every statistic. The caller must hold the locks of all shards. */
    public synchronized void reset(LockedKeyspace locked) {
        counters.reset();
        table.all().forEach(node -> node.command().stats().reset());
        persistence.saves().job().resetRuns();
        persistence.rewrites().job().resetRuns();
        samples.clear();
        atReset = KeyspaceTotals.of(locked);
        peakMemory = 0;
    }

    CommandTable commands() {
        return table;
    }

    Map<String, Long> errors() {
        return counters.errors().byCode();
    }

    long count(ServerCounters.Counter counter) {
        return counters.of(counter).sum();
    }

    /** Returns the keyspace totals since the last reset. The caller must hold all shard locks. */
    synchronized KeyspaceTotals sinceReset(LockedKeyspace locked) {
        KeyspaceTotals now = KeyspaceTotals.of(locked);
        return new KeyspaceTotals(
                now.changes() - atReset.changes(),
                now.hits() - atReset.hits(),
                now.misses() - atReset.misses(),
                now.expired() - atReset.expired(),
                now.expiredFields() - atReset.expiredFields(),
                now.evicted() - atReset.evicted());
    }

    synchronized long peakMemory() {
        peakMemory = Math.max(peakMemory, usedMemory.getAsLong());
        return peakMemory;
    }

    synchronized long commandsPerSecond() {
        if (samples.size() < 2) {
            return 0;
        }
        RateSample first = samples.getFirst();
        RateSample last = samples.getLast();
        return Math.round(
                1e9 * (last.commands() - first.commands()) / (last.nanos() - first.nanos()));
    }
}
