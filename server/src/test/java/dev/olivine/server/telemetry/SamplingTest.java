package dev.olivine.server.telemetry;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.config.Settings;

import org.junit.jupiter.api.Test;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

class SamplingTest {
    private final Settings settings = Settings.defaults();
    private final List<Runnable> spells = new ArrayList<>();
    private final Telemetry telemetry =
            new Telemetry(settings, InstantSource.system(), spells::add, _ -> "");
    private final CommandStats stats = new CommandStats();

    @Test
    void aCommandTurnsHotOnlyIfItsCallsComeQuickly() {
        for (long call = 0; call < 3 * CommandStats.HOT_CALLS; call++) {
            telemetry.addTimed(stats, 100, call * 1_000_000);
        }
        assertThat(stats.isHot()).isFalse();
        assertThat(spells).isEmpty();
        heat();
        assertThat(stats.isHot()).isTrue();
        assertThat(spells).hasSize(1);
    }

    @Test
    void aSampleStandsForTheUntimedCallsButALongCallOnlyForItself() {
        heat();
        stats.reset();
        stats.addUntimed(99);
        telemetry.addTimed(stats, 50_000_000, 0);
        telemetry.addTimed(stats, 200, 0);
        CommandStats.CallTotals totals = stats.totals();
        assertThat(totals.calls()).isEqualTo(101);
        assertThat(totals.nanos()).isEqualTo(50_000_000 + 100 * 200);
        assertThat(totals.times().getCountBetweenValues(0, 1000)).isEqualTo(100);
    }

    @Test
    void theEndOfASpellIsSeenByCallsInFlightAndLeavesNoCallOut() {
        heat();
        stats.addUntimed(7);
        CoarseClock.Tick tick = telemetry.coarseClock().latest();
        assertThat(tick.isOver()).isFalse();
        long before = System.nanoTime();
        spells.getFirst().run();
        long now = System.nanoTime();
        assertThat(tick.leastNanosUntil(now)).isBetween(1L, now - before);
        assertThat(stats.isHot()).isFalse();
        stats.addUntimed(2);
        assertThat(stats.totals().times().getTotalCount()).isEqualTo(CommandStats.HOT_CALLS + 9);
    }

    @Test
    void aThresholdUnderAMillisecondHasEveryCallTimed() throws Exception {
        heat();
        Settings wanted = settings.with(List.of(Map.entry("slowlog-log-slower-than", "999")));
        telemetry.prepare(wanted, List.of()).run();
        assertThat(stats.isHot()).isFalse();
        heat();
        assertThat(stats.isHot()).isFalse();
    }

    @Test
    void aClientThatMixesManyCommandsLosesNoCall() {
        List<CommandStats> tallies = Stream.generate(CommandStats::new).limit(20).toList();
        UntimedCalls calls = new UntimedCalls();
        for (int round = 0; round < 3; round++) {
            tallies.forEach(calls::add);
            tallies.reversed().forEach(calls::add);
        }
        calls.publish();
        assertThat(tallies).map(CommandStats::calls).containsOnly(6L);
    }

    private void heat() {
        for (int call = 0; call < CommandStats.HOT_CALLS; call++) {
            telemetry.addTimed(stats, 100, Long.MAX_VALUE / 2);
        }
    }
}
