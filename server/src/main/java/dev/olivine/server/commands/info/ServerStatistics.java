package dev.olivine.server.commands.info;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.persistence.Persistence;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.ExpiryPruner;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.server.session.ServerCounters.Counter;
import dev.olivine.server.telemetry.LatencyEvent;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.KeyspaceTotals;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/**
 * Keeps the history behind INFO's rates, peaks and durations, and its counts since CONFIG
 * RESETSTAT.
 */
public final class ServerStatistics {
    /** Redis counts a sync as delayed from this duration on. */
    private static final Duration SLOW_SYNC = Duration.ofSeconds(2);

    private final ServerCounters counters;
    private final CommandTable table;
    private final Persistence persistence;
    private final Keyspace keyspace;
    private final DataLimit limit;

    private final RateMeter commands;
    private final Map<String, RateMeter> traffic = new LinkedHashMap<>();
    private final ConditionTimer overLimit = new ConditionTimer();
    private final ConditionTimer defragmenting = new ConditionTimer();
    private final LongAdder expiryNanos = new LongAdder();
    private final LongAdder fullExpiryCycles = new LongAdder();
    private final LongAdder slowSyncs = new LongAdder();

    @GuardedBy("this")
    private KeyspaceTotals atReset = new KeyspaceTotals(0, 0, 0, 0, 0, 0);

    @GuardedBy("this")
    private long defragmentedAtReset;

    @GuardedBy("this")
    private long defragmentedAtSample;

    @GuardedBy("this")
    private long sampledNanos;

    @GuardedBy("this")
    private boolean hasSampled;

    @GuardedBy("this")
    private long peakMemory;

    public ServerStatistics(
            ServerCounters counters, CommandTable table, Persistence persistence, Engine engine) {
        this.persistence = persistence;
        this.counters = counters;
        this.table = table;
        this.keyspace = engine.keyspace();
        this.limit = engine.limit();
        commands = new RateMeter(table::calls);
        meter("instantaneous_input_kbps", Counter.TOTAL_NET_INPUT_BYTES);
        meter("instantaneous_output_kbps", Counter.TOTAL_NET_OUTPUT_BYTES);
        meter("instantaneous_input_repl_kbps", Counter.TOTAL_NET_REPL_INPUT_BYTES);
        meter("instantaneous_output_repl_kbps", Counter.TOTAL_NET_REPL_OUTPUT_BYTES);
    }

    private void meter(String field, Counter bytes) {
        traffic.put(field, new RateMeter(counters.of(bytes)::sum));
    }

    /** Samples the counts and the memory in use. Call it ten times a second. */
    public synchronized void sample() {
        long now = System.nanoTime();
        long elapsed = hasSampled ? now - sampledNanos : 0;
        sampledNanos = now;
        hasSampled = true;
        commands.sample(now);
        traffic.values().forEach(meter -> meter.sample(now));
        overLimit.sample(keyspace.usedBytes() > limit.bytes(), elapsed);
        long defragmented = keyspace.defragmentedKeys();
        defragmenting.sample(defragmented > defragmentedAtSample, elapsed);
        defragmentedAtSample = defragmented;
        peakMemory();
    }

    /** Notes how long some background work took. */
    public void note(LatencyEvent event, long nanos) {
        if (event == LatencyEvent.EXPIRE_CYCLE) {
            expiryNanos.add(nanos);
            fullExpiryCycles.add(nanos >= ExpiryPruner.BUDGET.toNanos() ? 1 : 0);
        } else if (event == LatencyEvent.AOF_FSYNC && nanos >= SLOW_SYNC.toNanos()) {
            slowSyncs.increment();
        }
    }

    /** Resets every statistic. The caller must hold the locks of all shards. */
    public synchronized void reset(LockedKeyspace locked) {
        counters.reset();
        table.all().forEach(node -> node.command().stats().reset());
        persistence.saves().job().resetRuns();
        persistence.rewrites().job().resetRuns();
        commands.reset();
        traffic.values().forEach(RateMeter::reset);
        overLimit.reset();
        defragmenting.reset();
        expiryNanos.reset();
        fullExpiryCycles.reset();
        slowSyncs.reset();
        atReset = KeyspaceTotals.of(locked);
        defragmentedAtReset = keyspace.defragmentedKeys();
        peakMemory = 0;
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
        peakMemory = Math.max(peakMemory, keyspace.usedBytes());
        return peakMemory;
    }

    synchronized long defragmentedKeys() {
        return keyspace.defragmentedKeys() - defragmentedAtReset;
    }

    long commandsPerSecond() {
        return Math.round(commands.perSecond());
    }

    /** Returns the meters of bytes, by their fields in INFO. */
    Map<String, RateMeter> traffic() {
        return traffic;
    }

    ConditionTimer overLimit() {
        return overLimit;
    }

    ConditionTimer defragmenting() {
        return defragmenting;
    }

    long expiryMillis() {
        return Duration.ofNanos(expiryNanos.sum()).toMillis();
    }

    /** Returns how many rounds of the {@link ExpiryPruner} have used all their time. */
    long fullExpiryCycles() {
        return fullExpiryCycles.sum();
    }

    long slowSyncs() {
        return slowSyncs.sum();
    }
}
