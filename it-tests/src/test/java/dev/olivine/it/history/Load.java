package dev.olivine.it.history;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Threads;
import dev.olivine.it.nodes.Node;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Concurrent clients that send short random pipelines until they are stopped.
 *
 * <p>Each group has clients that roam: they stay with a node while it serves them, and otherwise
 * try any other, so they also call on leaders that have been deposed and do not know it. Each node
 * has clients that are pinned to it and wait for its replies through any fault. One of those only
 * reads, so that its reads are not held behind a write.
 */
final class Load {
    private static final int ROAMERS_PER_GROUP = 3;
    private static final int LONGEST_PIPELINE = 4;
    private static final Duration ROAMER_PATIENCE = Duration.ofSeconds(1);
    private static final int PAUSE_MILLIS = 15;

    private record Habit(
            List<Node> nodes, List<String> tags, List<Action> actions, Duration patience) {}

    private final Recorder recorder;
    private final Threads threads = new Threads();
    private volatile boolean stopping;

    Load(Recorder recorder, List<Node> nodes, Random seeds) {
        this.recorder = recorder;
        for (String tag : recorder.tags()) {
            Habit roaming = new Habit(nodes, List.of(tag), Action.ALL, ROAMER_PATIENCE);
            for (int i = 0; i < ROAMERS_PER_GROUP; i++) {
                start(roaming, seeds.nextLong());
            }
        }
        for (Node node : nodes) {
            for (List<Action> actions : List.of(Action.ALL, Action.READS)) {
                Habit pinned = new Habit(List.of(node), recorder.tags(), actions, Caller.PATIENT);
                start(pinned, seeds.nextLong());
            }
        }
    }

    /** Lets the clients finish their pipelines, and throws what any of them has thrown. */
    void stop() {
        stopping = true;
        threads.join();
    }

    private void start(Habit habit, long seed) {
        Random random = new Random(seed);
        threads.start(
                1,
                _ -> {
                    while (!stopping) {
                        visit(pick(habit.nodes(), random), habit, random);
                        Await.passingOf(PAUSE_MILLIS);
                    }
                });
    }

    private void visit(Node node, Habit habit, Random random) {
        try (Caller caller = new Caller(recorder, node.port(), habit.patience())) {
            while (!stopping && !caller.isBroken()) {
                if (!caller.call(pipeline(habit, random)).stream().allMatch(Operation::isDone)) {
                    if (habit.nodes().size() > 1) {
                        return;
                    }
                    Await.passingOf(PAUSE_MILLIS);
                }
            }
        } catch (UncheckedIOException down) {
            // It took no connection, so nothing was sent.
        }
    }

    private List<HistoryRequest> pipeline(Habit habit, Random random) {
        return Stream.generate(() -> pick(habit.actions(), random))
                .limit(1 + random.nextInt(LONGEST_PIPELINE))
                .map(
                        action -> {
                            List<String> keys = action.keys(pick(habit.tags(), random));
                            return recorder.request(action, pick(keys, random));
                        })
                .toList();
    }

    static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
