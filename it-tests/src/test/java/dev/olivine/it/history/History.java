package dev.olivine.it.history;

import static java.util.Comparator.comparing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * All that the clients of one run did and saw.
 *
 * @param lists what each list contained after the last reply
 */
record History(List<Operation> operations, Map<String, List<String>> lists) {
    private static final int VIOLATIONS_SHOWN = 12;

    private List<Violation> violations() {
        List<Violation> violations = new ArrayList<>();
        operations.stream()
                .collect(groupingBy(Operation::key))
                .forEach((key, onKey) -> violations.addAll(check(onKey, lists.get(key))));
        violations.sort(comparing(Violation::kind));
        return violations;
    }

    List<Violation.Kind> kinds() {
        return violations().stream().map(Violation::kind).distinct().toList();
    }

    void assertCorrect() {
        List<Violation> violations = violations();
        if (!violations.isEmpty()) {
            String heading =
                    violations.size() + " violations in " + operations.size() + " requests";
            throw new AssertionError(
                    violations.stream()
                            .limit(VIOLATIONS_SHOWN)
                            .map(violation -> violation.kind() + ": " + violation.evidence())
                            .collect(joining("\n", heading + "\n", "")));
        }
    }

    private static List<Violation> check(List<Operation> onKey, List<String> elements) {
        if (elements == null) {
            return Linearizability.check(onKey);
        }
        List<Violation> violations = Appends.check(onKey, elements);
        return violations.isEmpty()
                ? Linearizability.check(Appends.inOrderOf(elements, onKey))
                : violations;
    }
}
