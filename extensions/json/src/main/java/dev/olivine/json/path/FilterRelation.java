package dev.olivine.json.path;

import dev.olivine.json.value.JsonValue;

import java.util.List;
import java.util.function.IntPredicate;

/** A relation between two values, such as {@code <} or {@code =~}. */
interface FilterRelation {
    FilterRelation EQUAL =
            (left, right, budget) -> {
                spendOnComparing(left, right, budget);
                return left.isEqualTo(right, true);
            };

    boolean holds(JsonValue left, JsonValue right, PathBudget budget);

    /** Returns a relation of order. Containers have none, nor have values of different kinds. */
    static FilterRelation ordered(IntPredicate accepts) {
        return (left, right, budget) -> {
            if (left.kind().isNumeric() && right.kind().isNumeric()) {
                return accepts.test(left.compareNumber(right));
            }
            spendOnComparing(left, right, budget);
            return left.kind() == right.kind()
                    && switch (left.kind()) {
                        case STRING -> accepts.test(left.asBytes().compareTo(right.asBytes()));
                        case BOOLEAN ->
                                accepts.test(Boolean.compare(left.asBoolean(), right.asBoolean()));
                        case NULL -> accepts.test(0);
                        default -> false;
                    };
        };
    }

    /** Returns the test that it holds between any one value of each side, as in Redis. */
    default FilterTest between(FilterOperand left, FilterOperand right) {
        return (current, walk) -> {
            List<JsonValue> rightValues = right.values(current, walk);
            for (JsonValue leftValue : left.values(current, walk)) {
                for (JsonValue rightValue : rightValues) {
                    walk.budget.spend(1);
                    if (holds(leftValue, rightValue, walk.budget)) {
                        return true;
                    }
                }
            }
            return false;
        };
    }

    private static void spendOnComparing(JsonValue left, JsonValue right, PathBudget budget) {
        budget.spend(Math.min(left.heapBytes(), right.heapBytes()) / Long.BYTES);
    }
}
