package dev.olivine.it.history;

import static org.assertj.core.api.Assertions.assertThat;

import static java.util.stream.Collectors.toMap;

import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Node;

import io.lettuce.core.cluster.SlotHash;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;

/** A measurement, for an idle machine: {@code -Dfailovers=10} runs it. */
@ExtendWith(Fixtures.class)
@EnabledIfSystemProperty(named = "failovers", matches = "\\d+")
class FailoverTimeIT {
    private static final long TARGET_MILLIS = 3000;

    @Test
    void everyGroupServesWithinThreeSecondsOfALeadersKill(Sandbox sandbox) {
        Trial trial = new Trial(sandbox);
        Recorder recorder = trial.recorder();
        List<Long> millis = new ArrayList<>();
        for (int round = 0; round < Integer.getInteger("failovers"); round++) {
            Node victim = trial.leader(round % recorder.tags().size());
            trial.underLoad(
                    () -> {
                        long signalled = recorder.now();
                        victim.kill();
                        long gone = recorder.now();
                        recorder.awaitProgress("after the kill");
                        millis.add((resumption(recorder, gone) - signalled) / 1_000_000);
                    });
            trial.cluster().start().awaitSettled();
        }
        millis.sort(null);
        System.out.println("Milliseconds from kill -9 until every group took a write: " + millis);
        trial.assertCorrect();
        assertThat(millis.getLast()).isLessThan(TARGET_MILLIS);
    }

    /** When the last group acknowledged its first write of those begun after a time. */
    private static long resumption(Recorder recorder, long after) {
        return recorder.operations().stream()
                .filter(each -> each.isDone() && each.writes() && each.start() > after)
                .collect(toMap(each -> SlotHash.getSlot(each.key()), Operation::end, Math::min))
                .values()
                .stream()
                .max(Long::compare)
                .orElseThrow();
    }
}
