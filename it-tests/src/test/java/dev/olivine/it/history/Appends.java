package dev.olivine.it.history;

import static dev.olivine.it.history.Violation.Kind.DOUBLED_WRITE;
import static dev.olivine.it.history.Violation.Kind.LOST_WRITE;
import static dev.olivine.it.history.Violation.Kind.MOVED_WRITE;
import static dev.olivine.it.history.Violation.Kind.PHANTOM_WRITE;

import dev.olivine.it.history.Operation.Outcome;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Holds the appends to a list against what it contained in the end. An overwrite can hide that the
 * write before it was lost or applied twice; an append cannot.
 */
final class Appends {
    private Appends() {}

    static List<Violation> check(List<Operation> operations, List<String> elements) {
        List<Violation> violations = new ArrayList<>();
        Map<String, Integer> places = new HashMap<>();
        for (int i = 0; i < elements.size(); i++) {
            Integer first = places.putIfAbsent(elements.get(i), i + 1);
            if (first != null) {
                String evidence = elements.get(i) + " is at both " + first + " and " + (i + 1);
                violations.add(new Violation(DOUBLED_WRITE, evidence));
            }
        }
        Set<String> unexplained = new HashSet<>(elements);
        for (Operation append : operations.stream().filter(Operation::writes).toList()) {
            Integer place = places.get(append.wrote());
            unexplained.remove(append.wrote());
            if (append.isDone() && place == null) {
                violations.add(new Violation(LOST_WRITE, append + " is not in the list"));
            } else if (append.isDone() && place != append.place()) {
                String evidence = append + " was told " + append.place() + " and is at " + place;
                violations.add(new Violation(MOVED_WRITE, evidence));
            } else if (append.outcome() == Outcome.REFUSED && place != null) {
                violations.add(new Violation(PHANTOM_WRITE, append + " is in the list"));
            }
        }
        unexplained.forEach(
                element -> violations.add(new Violation(PHANTOM_WRITE, "Nobody sent " + element)));
        return violations;
    }

    /** Lets each append see the element before its own, so that the list's order is checked too. */
    static List<Operation> inOrderOf(List<String> elements, List<Operation> operations) {
        Map<String, String> before = new HashMap<>();
        String previous = Operation.ABSENT;
        for (String element : elements) {
            before.putIfAbsent(element, previous);
            previous = element;
        }
        return operations.stream()
                .map(each -> each.writes() ? each.seeing(before.get(each.wrote())) : each)
                .toList();
    }
}
