package dev.olivine.it.history;

import static dev.olivine.it.history.Operation.ABSENT;
import static dev.olivine.it.history.Operation.NEVER;
import static dev.olivine.it.history.Operation.Outcome.DONE;
import static dev.olivine.it.history.Operation.Outcome.REFUSED;
import static dev.olivine.it.history.Operation.Outcome.UNKNOWN;
import static dev.olivine.it.history.Violation.Kind.DOUBLED_WRITE;
import static dev.olivine.it.history.Violation.Kind.LOST_WRITE;
import static dev.olivine.it.history.Violation.Kind.MOVED_WRITE;
import static dev.olivine.it.history.Violation.Kind.NOT_LINEARIZABLE;
import static dev.olivine.it.history.Violation.Kind.PHANTOM_WRITE;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.it.history.Operation.Outcome;
import dev.olivine.it.history.Violation.Kind;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

class HistoryTest {
    private static final String KEY = "k";

    @Test
    void readThatOverlapsAWriteMaySeeEitherValue() {
        assertThat(check(write(0, 1, "a"), write(2, 9, "b"), read(3, 4, "a"), read(5, 6, "b")))
                .isEmpty();
    }

    @Test
    void readMayNotSeeWhatWasOverwrittenBeforeItBegan() {
        var history = List.of(write(0, 1, "a"), write(2, 3, "b"), read(4, 5, "a"));
        assertThatThrownBy(new History(history, Map.of())::assertCorrect)
                .hasMessageContainingAll("NOT_LINEARIZABLE", "saw a", "wrote b");
        assertThat(check(write(0, 1, "a"), read(2, 3, ABSENT))).containsOnly(NOT_LINEARIZABLE);
    }

    @Test
    void readMayNotGoBackBehindAnotherRead() {
        assertThat(check(write(0, 1, "a"), write(2, 9, "b"), read(3, 4, "b"), read(5, 6, "a")))
                .containsOnly(NOT_LINEARIZABLE);
    }

    @Test
    void twoComparisonsWithOneValueMayNotBothSucceed() {
        Operation one = write(2, 5, "b").seeing("a");
        Operation other = write(3, 4, "c").seeing("a");
        assertThat(check(write(0, 1, "a"), one, other)).containsOnly(NOT_LINEARIZABLE);
    }

    @Test
    void unansweredWriteTakesEffectLateOrNeverButOnlyOnce() {
        Operation maybe = operation(0, NEVER, UNKNOWN, null, "a");
        assertThat(check(maybe, read(1, 2, ABSENT))).isEmpty();
        assertThat(check(maybe, write(1, 2, "b"), read(3, 4, "a"))).isEmpty();
        assertThat(check(maybe, read(1, 2, "a"), write(3, 4, "b"), read(5, 6, "a")))
                .containsOnly(NOT_LINEARIZABLE);
    }

    @Test
    void refusedWriteMayNotBeSeen() {
        Operation refused = operation(0, 1, REFUSED, null, "a");
        assertThat(check(refused, read(2, 3, "a"))).containsOnly(PHANTOM_WRITE);
        assertThat(checkList("a", refused)).containsOnly(PHANTOM_WRITE);
    }

    @Test
    void listHoldsEachAcknowledgedAppendOnceAndWhereItsReplySaid() {
        Operation[] appends = {
            append(0, 1, "a", 1), append(2, 3, "b", 2), operation(4, NEVER, UNKNOWN, null, "c")
        };
        assertThat(checkList("a b", appends)).isEmpty();
        assertThat(checkList("a b c", appends)).isEmpty();
        assertThat(checkList("a c", appends)).containsOnly(LOST_WRITE);
        assertThat(checkList("a b c c", appends)).containsOnly(DOUBLED_WRITE);
        assertThat(checkList("b a", appends)).containsOnly(MOVED_WRITE);
        assertThat(checkList("a b z", appends)).containsOnly(PHANTOM_WRITE);
    }

    @Test
    void listIsInTheOrderOfTheClock() {
        assertThat(checkList("b a", append(0, 1, "a", 2), append(2, 3, "b", 1)))
                .containsOnly(NOT_LINEARIZABLE);
    }

    @Test
    void verdictIsThatOfTryingEveryOrder() {
        Random random = new Random(1);
        int rounds = 20_000;
        int linearizable = 0;
        for (int round = 0; round < rounds; round++) {
            List<Operation> history = randomHistory(random);
            boolean expected = someOrderExplains(history, ABSENT);
            assertThat(Linearizability.check(history).isEmpty())
                    .as("%s", history)
                    .isEqualTo(expected);
            linearizable += expected ? 1 : 0;
        }
        assertThat(linearizable).isBetween(rounds / 4, rounds * 3 / 4);
    }

    /** What a correct register would show, but for one value in five that is drawn at random. */
    private static List<Operation> randomHistory(Random random) {
        List<Operation> history = new ArrayList<>();
        String value = ABSENT;
        int length = 2 + random.nextInt(7);
        for (int time = 0; time < length; time++) {
            Outcome outcome = Load.pick(List.of(DONE, DONE, DONE, DONE, UNKNOWN, REFUSED), random);
            String saw = random.nextInt(5) == 0 ? "v" + random.nextInt(length) : value;
            String wrote = random.nextInt(3) == 0 ? null : "v" + time;
            long end = outcome == UNKNOWN ? NEVER : time + random.nextInt(3);
            boolean blind = wrote != null && random.nextBoolean();
            history.add(
                    operation(time - random.nextInt(3), end, outcome, blind ? null : saw, wrote));
            if (wrote != null && (outcome == DONE || random.nextInt(3) == 0)) {
                value = wrote;
            }
        }
        return history;
    }

    /** The definition of linearizability, at the cost of a factorial. */
    private static boolean someOrderExplains(List<Operation> left, String value) {
        if (left.stream().noneMatch(Operation::isDone)) {
            return true;
        }
        for (Operation next : left) {
            List<Operation> rest = new ArrayList<>(left);
            rest.remove(next);
            if (next.outcome() != REFUSED
                    && (next.saw() == null || next.saw().equals(value))
                    && rest.stream().noneMatch(each -> each.isDone() && each.end() < next.start())
                    && someOrderExplains(rest, next.writes() ? next.wrote() : value)) {
                return true;
            }
        }
        return false;
    }

    private static List<Kind> check(Operation... operations) {
        return new History(List.of(operations), Map.of()).kinds();
    }

    private static List<Kind> checkList(String elements, Operation... operations) {
        return new History(List.of(operations), Map.of(KEY, List.of(elements.split(" ")))).kinds();
    }

    private static Operation read(long start, long end, String value) {
        return operation(start, end, DONE, value, null);
    }

    private static Operation write(long start, long end, String value) {
        return operation(start, end, DONE, null, value);
    }

    private static Operation append(long start, long end, String value, long place) {
        return new Operation(KEY, start, end, DONE, null, value, place, "append");
    }

    private static Operation operation(
            long start, long end, Outcome outcome, String saw, String wrote) {
        return new Operation(KEY, start, end, outcome, saw, wrote, 0, "request");
    }
}
