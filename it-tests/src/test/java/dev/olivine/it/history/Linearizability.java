package dev.olivine.it.history;

import static dev.olivine.it.history.Operation.ABSENT;
import static dev.olivine.it.history.Violation.Kind.NOT_LINEARIZABLE;
import static dev.olivine.it.history.Violation.Kind.PHANTOM_WRITE;

import static java.util.Comparator.comparingLong;

import dev.olivine.it.history.Operation.Outcome;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Decides whether the operations on one key can be put in an order in which each sees what the last
 * write before it wrote, and none comes before one that had ended when it began. A store is
 * linearizable if every key is.
 *
 * <p>No two writes have the same value, so this takes O(n log n) and no search. A write is followed
 * by the reads that saw its value, then by the one write that saw it, if any, and so on. That makes
 * chains, each of which starts with a write that saw nothing, and inside which no other operation
 * can come. So it is enough that each chain agrees with the clock, and that the chains can be put
 * in an order. They can unless two must each come before the other: in any longer cycle, the chain
 * with the earliest end must also come before the one that precedes it.
 *
 * <p>A write of unknown outcome counts if somebody saw its value. Otherwise it explains nothing,
 * and is left out.
 */
final class Linearizability {
    private static final long DAWN = Long.MIN_VALUE;
    private static final Operation CREATION =
            new Operation("the key", DAWN, DAWN, Outcome.DONE, null, ABSENT, 0, "absence");

    /** The two operations that tie a chain to the clock. */
    private record Chain(Operation firstToEnd, Operation lastToStart) {}

    private final Map<String, Operation> writers = new HashMap<>();
    private final Map<String, List<Operation>> readers = new HashMap<>();
    private final Map<String, Operation> successors = new HashMap<>();
    private final Set<Operation> writes = new LinkedHashSet<>();
    private final List<Violation> violations = new ArrayList<>();

    private Linearizability() {}

    static List<Violation> check(List<Operation> operations) {
        Linearizability check = new Linearizability();
        List<Operation> all = new ArrayList<>(operations);
        all.addFirst(CREATION);
        all.stream().filter(Operation::writes).forEach(check::index);
        all.stream().filter(Operation::isDone).forEach(check::link);
        if (check.violations.isEmpty()) {
            check.order(check.chains());
        }
        return check.violations;
    }

    private void index(Operation write) {
        if (writers.put(write.wrote(), write) != null) {
            throw new IllegalArgumentException("A second write of its value: " + write);
        }
    }

    /** Files an operation that took effect under the value it saw, whose write so took effect. */
    private void link(Operation operation) {
        if ((operation.writes() && !writes.add(operation)) || operation.saw() == null) {
            return;
        }
        if (operation.writes()) {
            Operation rival = successors.put(operation.saw(), operation);
            if (rival != null) {
                report("Both " + rival + " and " + operation + " replaced the same value");
            }
        } else {
            readers.computeIfAbsent(operation.saw(), _ -> new ArrayList<>()).add(operation);
        }
        Operation writer = writers.get(operation.saw());
        if (writer == null || writer.outcome() == Outcome.REFUSED) {
            String origin = writer == null ? "nobody wrote" : "came from " + writer;
            violations.add(new Violation(PHANTOM_WRITE, operation + " saw what " + origin));
        } else if (!writer.isDone()) {
            link(writer);
        }
    }

    private List<Chain> chains() {
        List<Operation> heads = writes.stream().filter(write -> write.saw() == null).toList();
        List<Chain> chains = heads.stream().map(this::follow).toList();
        if (!writes.isEmpty()) {
            report("Writes saw each other's values in a ring: " + writes);
        }
        return chains;
    }

    /** Takes a chain's writes out of {@link #writes}. */
    private Chain follow(Operation head) {
        Chain chain = new Chain(head, head);
        for (Operation write = head; write != null; write = successors.get(write.wrote())) {
            writes.remove(write);
            chain = extend(chain, List.of(write));
            chain = extend(chain, readers.getOrDefault(write.wrote(), List.of()));
        }
        return chain;
    }

    /** Adds operations that follow all of a chain, in any order among themselves. */
    private Chain extend(Chain chain, List<Operation> next) {
        for (Operation operation : next) {
            if (operation.end() < chain.lastToStart().start()) {
                report(chain.lastToStart() + " is behind " + operation + ", which had ended");
            }
        }
        List<Operation> all = new ArrayList<>(next);
        all.addAll(List.of(chain.firstToEnd(), chain.lastToStart()));
        return new Chain(
                Collections.min(all, comparingLong(Operation::end)),
                Collections.max(all, comparingLong(Operation::start)));
    }

    private void order(List<Chain> chains) {
        // For each time, the chain that lasts longest of those with an operation ended by then.
        TreeMap<Long, Chain> longest = new TreeMap<>();
        for (Chain chain :
                chains.stream().sorted(comparingLong(each -> each.firstToEnd().end())).toList()) {
            var earlier = longest.lowerEntry(chain.lastToStart().start());
            if (earlier != null
                    && chain.firstToEnd().end() < earlier.getValue().lastToStart().start()) {
                report(
                        "%s is behind %s, which had ended, since %s had ended before %s"
                                .formatted(
                                        earlier.getValue().lastToStart(),
                                        chain.firstToEnd(),
                                        earlier.getValue().firstToEnd(),
                                        chain.lastToStart()));
            }
            if (longest.isEmpty()
                    || longest.lastEntry().getValue().lastToStart().start()
                            < chain.lastToStart().start()) {
                longest.put(chain.firstToEnd().end(), chain);
            }
        }
    }

    private void report(String evidence) {
        violations.add(new Violation(NOT_LINEARIZABLE, evidence));
    }
}
