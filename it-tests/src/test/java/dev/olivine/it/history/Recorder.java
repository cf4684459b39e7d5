package dev.olivine.it.history;

import dev.olivine.it.harness.Await;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the requests of one run, and keeps what became of them. Its clients share it. */
final class Recorder {
    /** How often each action must succeed on each key in each phase of a run. */
    private static final int ENOUGH = 4;

    private record Use(Action action, String key) {}

    private final List<String> tags;
    private final long origin = System.nanoTime();
    private final List<Operation> operations = new ArrayList<>();
    private final Map<String, String> latest = new HashMap<>();
    private final Map<Use, Integer> successes = new HashMap<>();
    private long phaseStart;
    private long values;

    /** Takes a hash tag in each group. */
    Recorder(List<String> tags) {
        this.tags = tags;
    }

    List<String> tags() {
        return tags;
    }

    long now() {
        return System.nanoTime() - origin;
    }

    /** A request whose value no other has. A compare-and-set expects the latest that is known. */
    synchronized HistoryRequest request(Action action, String key) {
        return new HistoryRequest(
                action,
                key,
                action.writes() ? "v" + ++values : null,
                action == Action.COMPARE_AND_SET ? latest.getOrDefault(key, "none") : null);
    }

    /** A request for each of these actions on each of its keys under a tag. */
    List<HistoryRequest> requests(List<Action> actions, String tag) {
        return uses(actions, tag).stream().map(use -> request(use.action(), use.key())).toList();
    }

    synchronized void add(HistoryRequest request, Operation operation) {
        operations.add(operation);
        if (!operation.isDone()) {
            return;
        }
        latest.put(operation.key(), operation.writes() ? operation.wrote() : operation.saw());
        if (operation.start() > phaseStart && operation.writes() == request.action().writes()) {
            successes.merge(new Use(request.action(), request.key()), 1, Integer::sum);
        }
    }

    synchronized List<Operation> operations() {
        return List.copyOf(operations);
    }

    /**
     * Waits until enough requests of every kind, begun from now on, have succeeded in every group.
     * A history in which little succeeds is correct, and shows nothing.
     */
    void awaitProgress(String phase) {
        beginPhase();
        for (String tag : tags) {
            for (Use use : uses(Action.ALL, tag)) {
                Await.until(use + " succeeds " + phase, () -> successesOf(use) >= ENOUGH);
            }
        }
    }

    private synchronized void beginPhase() {
        phaseStart = now();
        successes.clear();
    }

    private synchronized int successesOf(Use use) {
        return successes.getOrDefault(use, 0);
    }

    private static List<Use> uses(List<Action> actions, String tag) {
        return actions.stream()
                .flatMap(action -> action.keys(tag).stream().map(key -> new Use(action, key)))
                .toList();
    }
}
