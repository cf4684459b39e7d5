package dev.olivine.server.commands.sortedsets;

import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.MemberCollection;
import dev.olivine.storage.value.MemberCursor;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Parses a ZINTER, ZUNION or ZDIFF from {@code numkeys} on, and computes its result. */
final class ZsetCombination {
    enum ZsetOperation {
        INTER,
        UNION,
        DIFF
    }

    /** What the command does with the result, which decides the options that it accepts. */
    enum CombinedResult {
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

    private record WeightedInput(MemberCollection members, double weight) {}

    /** With up to this many inputs, ZDIFF probes each for each member, however small they are. */
    private static final int FEW_INPUTS = 8;

    private final Call call;
    private final ZsetOperation operation;
    private final List<WeightedInput> inputs = new ArrayList<>();
    private Aggregate merge = Aggregate.SUM;
    private boolean countsInputs;
    private boolean withScores;
    private long limit;

    ZsetCombination(Call call, ZsetOperation operation, CombinedResult outcome) {
        this.call = call;
        this.operation = operation;
        long count = call.nextLong();
        if (count < 1) {
            String name = call.request().text(0, Integer.MAX_VALUE).toLowerCase(Locale.ROOT);
            throw CommandException.error(
                    "at least 1 input key is needed for '" + name + "' command");
        }
        CountArguments.nextKeys(call, count)
                .forEach(key -> inputs.add(new WeightedInput(call.db().reading().scored(key), 1)));
        boolean weighs = operation != ZsetOperation.DIFF && outcome != CombinedResult.COUNT;
        while (call.hasNext()) {
            if (weighs && call.remaining() > count && call.accept("WEIGHTS")) {
                inputs.replaceAll(
                        input ->
                                new WeightedInput(
                                        input.members(),
                                        ZsetMemberCommands.nextScore(
                                                call, "weight value is not a float")));
            } else if (weighs && call.accept("AGGREGATE")) {
                // COUNT is a sum in which every score is 1.
                countsInputs = call.accept("COUNT");
                merge = countsInputs ? Aggregate.SUM : nextAggregate();
            } else if (outcome == CombinedResult.REPLY && call.accept("WITHSCORES")) {
                withScores = true;
            } else if (outcome == CombinedResult.COUNT
                    && call.remaining() >= 2
                    && call.accept("LIMIT")) {
                limit = CountArguments.nextAtLeast(call, 0, "LIMIT can't be negative");
            } else {
                throw CommandException.syntax();
            }
        }
        if (operation != ZsetOperation.DIFF) {
            // Valkey also takes the smallest input first, and the order affects how sums round.
            inputs.sort(Comparator.comparingInt(input -> input.members().size()));
        }
    }

    /** Returns whether it has AGGREGATE COUNT, which only Redis has. */
    boolean countsInputs() {
        return countsInputs;
    }

    boolean withScores() {
        return withScores;
    }

    /** Returns the size of the intersection, counting no further than LIMIT. */
    long count() {
        long count = 0;
        for (MemberCursor member = commonCandidates(); member.next(); ) {
            if (!Double.isNaN(commonScore(member)) && ++count == limit) {
                break;
            }
        }
        return count;
    }

    /** Returns the result, ordered by score and then by name. The names are views of the inputs. */
    List<ScoredMember> members() {
        List<ScoredMember> result =
                switch (operation) {
                    case INTER -> intersection();
                    case UNION -> union();
                    case DIFF -> difference();
                };
        result.sort(ScoredMember::compare);
        return result;
    }

    private List<ScoredMember> intersection() {
        List<ScoredMember> result = new ArrayList<>();
        for (MemberCursor member = commonCandidates(); member.next(); ) {
            double score = commonScore(member);
            if (!Double.isNaN(score)) {
                result.add(newMember(member.name().bytes(), score));
            }
        }
        return result;
    }

    /** Keeps each input's members in their order, which leaves the sort long runs to merge. */
    private List<ScoredMember> union() {
        int largest = inputs.getLast().members().size();
        call.memory().spend((long) ScoredMemberIndex.MAX_BYTES_PER_MEMBER * largest);
        ScoredMemberIndex result = new ScoredMemberIndex(largest);
        for (WeightedInput input : inputs) {
            for (MemberCursor member = input.members().cursor(); member.next(); ) {
                Key name = call.db().hashed(member.name().bytes());
                double score = orZero(weighted(member.score(), input));
                ScoredMember known = result.find(name);
                if (known == null) {
                    result.add(newMember(name, score), name);
                } else {
                    known.score = merge.apply(known.score, score);
                }
            }
        }
        return result.members();
    }

    private List<ScoredMember> difference() {
        MemberCollection first = inputs.getFirst().members();
        List<MemberCollection> probed = new ArrayList<>();
        Set<Bytes> excluded = new HashSet<>();
        for (WeightedInput input : inputs.subList(1, inputs.size())) {
            // Among many inputs, walking a smaller one costs less than probing it for each member.
            if (inputs.size() <= FEW_INPUTS || input.members().size() >= first.size()) {
                probed.add(input.members());
                continue;
            }
            for (MemberCursor member = input.members().cursor(); member.next(); ) {
                if (first.contains(member) && excluded.add(member.name().bytes())) {
                    call.memory().spend(ScoredMember.HEAP_BYTES);
                }
            }
        }
        List<ScoredMember> result = new ArrayList<>();
        for (MemberCursor member = first.cursor(); member.next(); ) {
            if (isInNone(member, probed)
                    && (excluded.isEmpty() || !excluded.contains(member.name().bytes()))) {
                result.add(newMember(member.name().bytes(), member.score()));
            }
        }
        return result;
    }

    private static boolean isInNone(MemberCursor member, List<MemberCollection> others) {
        for (MemberCollection other : others) {
            if (other.contains(member)) {
                return false;
            }
        }
        return true;
    }

    private MemberCursor commonCandidates() {
        MemberCollection first = inputs.getFirst().members();
        return inputs.size() > 1 ? first.likelyShared(inputs.get(1).members()) : first.cursor();
    }

    /** Returns the aggregate score of a member of the first input, or NaN if any input lacks it. */
    private double commonScore(MemberCursor member) {
        double score = orZero(weighted(member.score(), inputs.getFirst()));
        for (int i = 1; i < inputs.size(); i++) {
            double its = inputs.get(i).members().score(member);
            if (Double.isNaN(its)) {
                return its;
            }
            score = merge.apply(score, weighted(its, inputs.get(i)));
        }
        return score;
    }

    private ScoredMember newMember(Bytes name, double score) {
        call.memory().spend(ScoredMember.HEAP_BYTES);
        return new ScoredMember(name, score);
    }

    private double weighted(double score, WeightedInput input) {
        return (countsInputs ? 1 : score) * input.weight();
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
