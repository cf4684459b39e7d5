package dev.olivine.json.path;

import dev.olivine.json.value.JsonValue;

import java.util.List;

/** The condition of a filter, or a part of it. */
interface FilterTest {
    /** Takes the value that {@code @} stands for. */
    boolean passes(JsonValue current, PathWalk walk);

    /** Joins tests with {@code ||} if one is enough, and otherwise with {@code &&}. */
    static FilterTest join(List<FilterTest> tests, boolean isOneEnough) {
        return tests.size() == 1
                ? tests.getFirst()
                : (current, walk) -> {
                    for (FilterTest test : tests) {
                        walk.budget.spend(1);
                        if (test.passes(current, walk) == isOneEnough) {
                            return isOneEnough;
                        }
                    }
                    return !isOneEnough;
                };
    }

    default FilterTest negated() {
        return (current, walk) -> !passes(current, walk);
    }
}
