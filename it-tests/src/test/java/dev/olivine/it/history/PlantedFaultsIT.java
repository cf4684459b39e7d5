package dev.olivine.it.history;

import static dev.olivine.it.history.Violation.Kind.LOST_WRITE;
import static dev.olivine.it.history.Violation.Kind.NOT_LINEARIZABLE;
import static dev.olivine.it.nodes.Network.State.SILENT;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Shows that the checks of the other tests can fail, on histories of a real cluster. */
@ExtendWith(Fixtures.class)
@Tag("slow")
class PlantedFaultsIT {
    @Test
    void checksCatchAStaleReadAndALostWrite(Sandbox sandbox) {
        Trial trial = new Trial(sandbox);
        trial.underLoad(() -> {});
        History history = trial.history();
        history.assertCorrect();

        assertThat(withStaleRead(history, trial.tag(0) + "x").kinds())
                .containsOnly(NOT_LINEARIZABLE);

        Await.until("a follower gives a stale value", () -> readsStaleFromFollower(trial));
        assertThat(trial.history().kinds()).containsOnly(NOT_LINEARIZABLE);

        String list = trial.tag(0) + "list";
        String element = done(history, list).filter(Operation::writes).toList().getFirst().wrote();
        trial.tell("LREM", list, 0, element);
        assertThat(trial.history().kinds()).contains(LOST_WRITE);
    }

    /** READONLY allows a read to be stale, but only until the follower finds itself cut off. */
    private static boolean readsStaleFromFollower(Trial trial) {
        String tag = trial.tag(0);
        trial.awaitAgreement();
        Node leader = trial.leader(0);
        Node follower = trial.cluster().nodesBut(leader).getFirst();
        try (Caller writer = trial.callerOf(leader);
                Caller reader = trial.callerOf(follower)) {
            reader.client().call("READONLY");
            trial.network().isolate(follower, SILENT);
            return succeeds(writer, trial.recorder().request(Action.SET, tag + "x"))
                    && succeeds(reader, trial.recorder().request(Action.GET, tag + "x"));
        } finally {
            trial.network().heal();
        }
    }

    private static boolean succeeds(Caller caller, HistoryRequest request) {
        return caller.call(List.of(request)).getFirst().isDone();
    }

    /** Makes one read see the latest value that had been overwritten when it began. */
    private static History withStaleRead(History history, String key) {
        Operation read = done(history, key).filter(each -> !each.writes()).toList().getLast();
        Operation stale = lastWriteBefore(lastWriteBefore(read, history), history);
        List<Operation> operations = new ArrayList<>(history.operations());
        operations.set(operations.lastIndexOf(read), read.seeing(stale.wrote()));
        return new History(operations, history.lists());
    }

    private static Operation lastWriteBefore(Operation later, History history) {
        return done(history, later.key())
                .filter(each -> each.writes() && each.end() < later.start())
                .toList()
                .getLast();
    }

    private static Stream<Operation> done(History history, String key) {
        return history.operations().stream()
                .filter(each -> each.key().equals(key) && each.isDone());
    }
}
