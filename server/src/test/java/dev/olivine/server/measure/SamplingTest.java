package dev.olivine.server.measure;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.settings.Settings;

import org.junit.jupiter.api.Test;

import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

class SamplingTest {
    private final Settings settings = Settings.defaults();
    private final List<Runnable> spells = new ArrayList<>();
    private final Instruments instruments =
            new Instruments(settings, InstantSource.system(), spells::add, _ -> "");
    private final Tally tally = new Tally();

    @Test
    void aCommandTurnsHotOnlyIfItsCallsComeQuickly() {
        for (long call = 0; call < 3 * Tally.HOT_CALLS; call++) {
            instruments.addTimed(tally, 100, call * 1_000_000);
        }
        assertThat(tally.isHot()).isFalse();
        assertThat(spells).isEmpty();
        heat();
        assertThat(tally.isHot()).isTrue();
        assertThat(spells).hasSize(1);
    }

    @Test
    void aSampleStandsForTheUntimedCallsButALongCallOnlyForItself() {
        heat();
        tally.reset();
        tally.addUntimed(99);
        instruments.addTimed(tally, 50_000_000, 0);
        instruments.addTimed(tally, 200, 0);
        Tally.Totals totals = tally.totals();
        assertThat(totals.calls()).isEqualTo(101);
        assertThat(totals.nanos()).isEqualTo(50_000_000 + 100 * 200);
        assertThat(totals.times().getCountBetweenValues(0, 1000)).isEqualTo(100);
    }

    @Test
    void theEndOfASpellIsSeenByCallsInFlightAndLeavesNoCallOut() {
        heat();
        tally.addUntimed(7);
        Pulse.Beat beat = instruments.pulse().latest();
        assertThat(beat.isOver()).isFalse();
        long before = System.nanoTime();
        spells.getFirst().run();
        long now = System.nanoTime();
        assertThat(beat.leastNanosUntil(now)).isBetween(1L, now - before);
        assertThat(tally.isHot()).isFalse();
        tally.addUntimed(2);
        assertThat(tally.totals().times().getTotalCount()).isEqualTo(Tally.HOT_CALLS + 9);
    }

    @Test
    void aThresholdUnderAMillisecondHasEveryCallTimed() throws Exception {
        heat();
        Settings wanted = settings.with(List.of(Map.entry("slowlog-log-slower-than", "999")));
        instruments.prepare(wanted, Set.of()).run();
        assertThat(tally.isHot()).isFalse();
        heat();
        assertThat(tally.isHot()).isFalse();
    }

    @Test
    void aClientThatMixesManyCommandsLosesNoCall() {
        List<Tally> tallies = Stream.generate(Tally::new).limit(20).toList();
        UntimedCalls calls = new UntimedCalls();
        for (int round = 0; round < 3; round++) {
            tallies.forEach(calls::add);
            tallies.reversed().forEach(calls::add);
        }
        calls.publish();
        assertThat(tallies).map(Tally::calls).containsOnly(6L);
    }

    private void heat() {
        for (int call = 0; call < Tally.HOT_CALLS; call++) {
            instruments.addTimed(tally, 100, Long.MAX_VALUE / 2);
        }
    }
}
