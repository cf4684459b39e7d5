package dev.olivine.json.path;

import java.util.List;

/**
 * One step of a path.
 *
 * @param isRecursive whether the selectors also apply to every descendant, as after {@code ..}
 */
record PathSegment(List<PathSelector> selectors, boolean isRecursive) {
    boolean isDefinite() {
        PathSelector first = selectors.getFirst();
        return !isRecursive
                && selectors.size() == 1
                && (first instanceof PathSelector.NameSelector
                        || first instanceof PathSelector.IndexSelector);
    }
}
