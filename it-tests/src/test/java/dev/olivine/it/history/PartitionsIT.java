package dev.olivine.it.history;

import static dev.olivine.it.nodes.Network.State.RESETTING;
import static dev.olivine.it.nodes.Network.State.SILENT;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.nodes.Network;
import dev.olivine.it.nodes.Node;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fixtures.class)
@Tag("slow")
class PartitionsIT {
    @Test
    void historyIsLinearizableWhileLeadersAreFrozenOrCutOff(Sandbox sandbox) {
        Trial trial = new Trial(sandbox, Trial.COMPACTING);
        Network network = trial.network();
        Recorder recorder = trial.recorder();
        trial.underLoad(
                () -> {
                    Node frozen = trial.leader(0);
                    frozen.freeze();
                    recorder.awaitProgress("while a leader is frozen");
                    frozen.thaw();
                    recorder.awaitProgress("after the thaw");

                    Node unheard = trial.leader(0);
                    network.isolate(unheard, SILENT);
                    recorder.awaitProgress("while a leader's links are silent");
                    // It returns with writes that were never committed, and gets a snapshot.
                    trial.outgrowLog(trial.tag(0));
                    trial.assertRefusesWrites(unheard);
                    network.heal();
                    recorder.awaitProgress("after the silence");

                    network.isolate(trial.leader(0), RESETTING);
                    recorder.awaitProgress("while a leader's links are reset");
                    network.heal();
                });
        trial.assertCorrect();
    }

    /**
     * There is no load here, since a read that waits behind a write which cannot commit has no
     * chance to be stale.
     */
    @Test
    void idleLeaderThatWasReplacedUnawaresAnswersNothingFromItsOldState(Sandbox sandbox) {
        Trial trial = new Trial(sandbox);
        String tag = trial.tag(0);
        trial.perform(Action.WRITES, tag);

        Node old = trial.leader(0);
        try (Caller reader = trial.callerOf(old)) {
            Client popper = old.connect();
            popper.write(Client.request("BLPOP", tag + "queue", 0));
            old.freeze();
            // It wakes to the requests in its sockets, and to no word of its successor.
            trial.network().isolate(old, SILENT);
            trial.perform(Action.WRITES, tag);
            loadLibrary(trial);
            reader.send(trial.recorder().requests(Action.READS, tag));
            old.thaw();

            assertThat(reader.collect()).noneMatch(Operation::isDone);
            assertThat(popper.read())
                    .as("a blocked client is sent away")
                    .matches(ParsedReply::isError);

            // By its own state these have nothing to do, but that must not count as success.
            Client client = reader.client();
            assertThat(client.attempt("FUNCTION", "DELETE", "lib")).matches(ParsedReply::isError);
            assertThat(client.attempt("EVAL", "return redis.call('FLUSHALL')", 0))
                    .matches(ParsedReply::isError);
            assertThat(client.call("CLUSTER", "INFO").text())
                    .as("it cannot know that every group has its voters")
                    .doesNotContain("cluster_groups_moving:0");
        }
        trial.network().heal();
        trial.assertCorrect();
    }

    private static void loadLibrary(Trial trial) {
        String source = "#!lua name=lib\nredis.register_function('f', function() end)";
        Await.until(
                "a library is loaded",
                () -> !trial.leader(0).connect().attempt("FUNCTION", "LOAD", source).isError());
    }
}
