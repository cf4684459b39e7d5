package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.olivine.it.generator.CommandGenerator;
import dev.olivine.it.generator.RandomArguments;
import dev.olivine.it.generator.Step;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Sends the same seeded commands to Olivine and to a peer, and compares every reply and the data
 * that is left. {@code -Dseeds=N} runs more seeds.
 */
@Tag("peer")
@ExtendWith(Fixtures.class)
class DifferentialIT {
    private static final int SEEDS = Integer.getInteger("seeds", 30);
    private static final int STEPS = 1500;
    private static final int STEPS_SHOWN = 25;

    @TestFactory
    Stream<DynamicTest> repliesAndDataMatchValkey(ServerProcess olivine, Sandbox sandbox) {
        return seeds(
                SEEDS, olivine, sandbox.start(Peer.VALKEY), CommandGenerator.judgedBy(Peer.VALKEY));
    }

    @TestFactory
    Stream<DynamicTest> repliesAndDataMatchRedisWhereValkeyLacksTheCommand(
            ServerProcess olivine, Sandbox sandbox) {
        return seeds(
                Math.ceilDiv(SEEDS, 5),
                olivine,
                sandbox.start(Peer.REDIS),
                CommandGenerator.judgedBy(Peer.REDIS));
    }

    private static Stream<DynamicTest> seeds(
            int count, ServerProcess olivine, ServerProcess peer, List<CommandGenerator> families) {
        return IntStream.range(0, count)
                .mapToObj(
                        seed ->
                                dynamicTest(
                                        "seed " + seed,
                                        () -> compare(seed, olivine, peer, families)));
    }

    private static void compare(
            int seed, ServerProcess olivine, ServerProcess peer, List<CommandGenerator> families) {
        RandomArguments random = new RandomArguments(seed);
        List<String> history = new ArrayList<>();
        // Two clients, so that one can disturb what the other watches.
        try (Twins resp2 = new Twins(olivine, peer, 2);
                Twins resp3 = new Twins(olivine, peer, 3)) {
            for (int i = 0; i < STEPS; i++) {
                int client = random.below(2);
                Step step = random.pick(families).next(random);
                history.add("client " + client + ": " + step);
                (client == 0 ? resp2 : resp3).assertAgreeOn(step);
            }
        } catch (AssertionError difference) {
            var recent = history.subList(Math.max(0, history.size() - STEPS_SHOWN), history.size());
            throw new AssertionError(
                    "Seed %d: %s%nafter:%n%s"
                            .formatted(seed, difference.getMessage(), String.join("\n", recent)),
                    difference);
        }
        assertSameData(Contents.of(olivine), Contents.of(peer));
    }

    private static void assertSameData(
            Map<String, Contents.Entry> ours, Map<String, Contents.Entry> theirs) {
        assertThat(ours.keySet()).isEqualTo(theirs.keySet());
        theirs.forEach(
                (key, expected) -> {
                    assertThat(ours.get(key).value()).as(key).isEqualTo(expected.value());
                    assertThat(ours.get(key).deadline())
                            .as(key)
                            .isCloseTo(expected.deadline(), within(Step.CLOCK_SLACK_MILLIS));
                    Map<String, Long> ofFields = ours.get(key).fieldDeadlines();
                    for (var field : expected.fieldDeadlines().entrySet()) {
                        assertThat(ofFields.get(field.getKey()))
                                .as("%s of %s", field.getKey(), key)
                                .isCloseTo(field.getValue(), within(Step.CLOCK_SLACK_MILLIS));
                    }
                });
    }

    /** A connection to each server, both in the same state. */
    private static final class Twins implements AutoCloseable {
        private final Client ours;
        private final Client theirs;
        private final List<Step> queued = new ArrayList<>();

        Twins(ServerProcess olivine, ServerProcess peer, int protocol) {
            ours = olivine.connect();
            theirs = peer.connect();
            for (Client client : List.of(ours, theirs)) {
                client.call("FLUSHALL");
                client.call("HELLO", protocol);
            }
        }

        void assertAgreeOn(Step step) {
            ParsedReply expected = theirs.attempt(step.words().toArray());
            ParsedReply actual = ours.attempt(step.words().toArray());
            String name = step.words().getFirst();
            if (name.equalsIgnoreCase("EXEC")
                    && !expected.items().isEmpty()
                    && actual.items().size() == queued.size()) {
                for (int i = 0; i < queued.size(); i++) {
                    assertAgree(queued.get(i), actual.item(i), expected.item(i));
                }
            } else {
                assertAgree(step, actual, expected);
            }
            if (expected.toString().equals("+QUEUED")) {
                queued.add(step);
            } else if (name.equalsIgnoreCase("MULTI") && !expected.isError()) {
                queued.clear();
            }
        }

        private static void assertAgree(Step step, ParsedReply actual, ParsedReply expected) {
            if (!step.agree(actual, expected)) {
                throw new AssertionError(
                        "%s gave %s, but the peer %s".formatted(step, actual, expected));
            }
        }

        @Override
        public void close() {
            ours.close();
            theirs.close();
        }
    }
}
