package dev.olivine.json.path;

import dev.olivine.json.value.JsonCursor;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

/** Chooses among the children of a container. */
sealed interface PathSelector {
    /** Gives each chosen child to {@link PathWalk#visit}, with the number of the next segment. */
    void select(JsonMatch container, PathWalk walk, int next);

    record NameSelector(Bytes name) implements PathSelector {
        /** Hashing or comparing so much of a name counts as one step. */
        private static final int BYTES_PER_STEP = 256;

        @Override
        public void select(JsonMatch container, PathWalk walk, int next) {
            walk.budget.spend(name.length() / BYTES_PER_STEP);
            JsonValue member = container.value().member(name);
            if (member != null) {
                walk.visit(container.member(name, member), next);
            }
        }
    }

    /** As in Redis, a negative index that lies before the first element selects that one. */
    record IndexSelector(long index) implements PathSelector {
        @Override
        public void select(JsonMatch container, PathWalk walk, int next) {
            JsonValue array = container.value();
            long at = index < 0 ? Math.max(index + array.size(), 0) : index;
            if (array.kind() == JsonKind.ARRAY && at < array.size()) {
                walk.visit(container.element((int) at, array.element((int) at)), next);
            }
        }
    }

    /** A bound that was left out is one that lies beyond that end of any array. */
    record SliceSelector(long start, long end, long step) implements PathSelector {
        @Override
        public void select(JsonMatch container, PathWalk walk, int next) {
            JsonValue array = container.value();
            if (array.kind() != JsonKind.ARRAY || step == 0) {
                return;
            }
            long last = clamp(end, array.size());
            for (long at = clamp(start, array.size());
                    step > 0 ? at < last : at > last;
                    at += step) {
                walk.visit(container.element((int) at, array.element((int) at)), next);
            }
        }

        private long clamp(long bound, int size) {
            int shift = step < 0 ? 1 : 0;
            return Math.clamp(bound < 0 ? bound + size : bound, -shift, size - shift);
        }
    }

    /** The wildcard is a filter that all children pass. */
    record FilterSelector(FilterTest test) implements PathSelector {
        static final FilterSelector WILDCARD = new FilterSelector((current, walk) -> true);

        @Override
        public void select(JsonMatch container, PathWalk walk, int next) {
            for (JsonCursor child = container.value().cursor(); child.next(); ) {
                walk.budget.spend(1);
                if (test.passes(child.value(), walk)) {
                    walk.visit(container.child(child), next);
                }
            }
        }
    }
}
