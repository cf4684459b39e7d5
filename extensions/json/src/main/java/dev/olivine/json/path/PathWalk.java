package dev.olivine.json.path;

import dev.olivine.json.value.JsonCursor;
import dev.olivine.json.value.JsonValue;

import java.util.ArrayList;
import java.util.List;

/** One evaluation of a path, or of a path within a filter. It goes depth first. */
final class PathWalk {
    /** What {@code $} means in this path's filters. */
    final JsonValue root;

    final PathBudget budget;
    private final List<PathSegment> segments;
    private final List<JsonMatch> matches = new ArrayList<>(1);

    PathWalk(List<PathSegment> segments, JsonValue root, PathBudget budget) {
        this.segments = segments;
        this.root = root;
        this.budget = budget;
    }

    List<JsonMatch> matches(JsonValue start) {
        visit(JsonMatch.root(start), 0);
        return matches;
    }

    /** Applies the segments from one number on. */
    void visit(JsonMatch place, int number) {
        budget.spend(1);
        if (number == segments.size()) {
            budget.noteMatch(matches.size());
            matches.add(place);
        } else if (place.value().kind().isContainer()) {
            PathSegment segment = segments.get(number);
            for (int i = 0; i < segment.selectors().size(); i++) {
                budget.spend(1);
                segment.selectors().get(i).select(place, this, number + 1);
            }
            if (segment.isRecursive()) {
                for (JsonCursor child = place.value().cursor(); child.next(); ) {
                    visit(place.child(child), number);
                }
            }
        }
    }
}
