package dev.olivine.server.commands.sortedsets;

import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.MemberCollection;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Parses a ZINTER, ZUNION or ZDIFF from {@code numkeys} on, and computes its result. */
final class ZsetCombination {
    enum Operation {
        INTER,
        UNION,
        DIFF
    }

    /** What the command does with the result, which decides the options that it accepts. */
    enum Outcome {
        REPLY,
        STORE,
        COUNT
    }

    private enum Aggregate {
        SUM,
        MIN,
        MAX;

        double apply(double total, double score) {
            return switch (this) {
                case SUM -> orZero(total + score);
                case MIN -> score < total ? score : total;
                case MAX -> score > total ? score : total;
            };
        }
    }

    private record Input(MemberCollection members, double weight) {}

    private static final Comparator<ScoredMember> ORDER =
            Comparator.<ScoredMember>comparingDouble(member -> member.score() + 0.0)
                    .thenComparing(ScoredMember::name);

    private final Call call;
    private final Operation operation;
    private final List<Input> inputs = new ArrayList<>();
    private Aggregate merge = Aggregate.SUM;
    private boolean countsInputs;
    private boolean withScores;
    private long limit;

    ZsetCombination(Call call, Operation operation, Outcome outcome) {
        this.call = call;
        this.operation = operation;
        long count = call.nextLong();
        if (count < 1) {
            String name = call.request().text(0, Integer.MAX_VALUE).toLowerCase(Locale.ROOT);
            throw CommandException.error(
                    "at least 1 input key is needed for '" + name + "' command");
        }
        CountArguments.nextKeys(call, count)
                .forEach(key -> inputs.add(new Input(call.db().reading().scored(key), 1)));
        boolean weighs = operation != Operation.DIFF && outcome != Outcome.COUNT;
        while (call.hasNext()) {
            if (weighs && call.remaining() > count && call.accept("WEIGHTS")) {
                inputs.replaceAll(
                        input ->
                                new Input(
                                        input.members(),
                                        ZsetMemberCommands.nextScore(
                                                call, "weight value is not a float")));
            } else if (weighs && call.accept("AGGREGATE")) {
                // AGGREGATE COUNT, a sum in which every score is 1, exists only in Redis. It is
                // accepted only from a log or a replication stream.
                countsInputs = call.isReplaying() && call.accept("COUNT");
                merge = countsInputs ? Aggregate.SUM : nextAggregate();
            } else if (outcome == Outcome.REPLY && call.accept("WITHSCORES")) {
                withScores = true;
            } else if (outcome == Outcome.COUNT && call.remaining() >= 2 && call.accept("LIMIT")) {
                limit = CountArguments.nextAtLeast(call, 0, "LIMIT can't be negative");
            } else {
                throw CommandException.syntax();
            }
        }
        if (operation != Operation.DIFF) {
            // Valkey also takes the smallest input first, and the order affects how sums round.
            inputs.sort(Comparator.comparingInt(input -> input.members().size()));
        }
    }

    boolean withScores() {
        return withScores;
    }

    /** Returns the size of the intersection, counting no further than LIMIT. */
    long count() {
        long count = 0;
        for (Member member : inputs.getFirst().members()) {
            if (common(member) != null && ++count == limit) {
                break;
            }
        }
        return count;
    }

    /** Returns the result, ordered by score and then by name. */
    List<ScoredMember> members() {
        Map<Bytes, ScoredMember> result = new HashMap<>();
        for (Input input : operation == Operation.UNION ? inputs : inputs.subList(0, 1)) {
            for (Member member : input.members()) {
                ScoredMember scored =
                        operation == Operation.INTER
                                ? common(member)
                                : new ScoredMember(member.name(), orZero(weighted(member, input)));
                if (scored != null) {
                    call.memory()
                            .spend(result.containsKey(scored.name()) ? 0 : ScoredMember.HEAP_BYTES);
                    result.merge(
                            scored.name(),
                            scored,
                            (a, b) ->
                                    new ScoredMember(a.name(), merge.apply(a.score(), b.score())));
                }
            }
        }
        if (operation == Operation.DIFF) {
            inputs.subList(1, inputs.size()).forEach(input -> subtract(result, input.members()));
        }
        return result.values().stream().sorted(ORDER).toList();
    }

    /**
     * Returns a member of the first input with its aggregate score, or null if any input lacks it.
     */
    private @Nullable ScoredMember common(Member member) {
        double score = orZero(weighted(member, inputs.getFirst()));
        for (Input input : inputs.subList(1, inputs.size())) {
            Member same = input.members().get(member.name());
            if (same == null) {
                return null;
            }
            score = merge.apply(score, weighted(same, input));
        }
        return new ScoredMember(member.name(), score);
    }

    private double weighted(Member member, Input input) {
        return (countsInputs ? 1 : member.score()) * input.weight();
    }

    /** Removes {@code other}'s members from the result, iterating over whichever is smaller. */
    private static void subtract(Map<Bytes, ScoredMember> result, MemberCollection other) {
        if (other.size() < result.size()) {
            other.forEach(member -> result.remove(member.name()));
        } else {
            result.keySet().removeIf(name -> other.get(name) != null);
        }
    }

    private Aggregate nextAggregate() {
        for (Aggregate candidate : Aggregate.values()) {
            if (call.accept(candidate.name())) {
                return candidate;
            }
        }
        throw CommandException.syntax();
    }

    /** Infinity times zero, and the sum of opposite infinities, count as zero. */
    private static double orZero(double score) {
        return Double.isNaN(score) ? 0 : score;
    }
}
