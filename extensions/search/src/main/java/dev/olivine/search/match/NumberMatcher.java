package dev.olivine.search.match;

import dev.olivine.search.index.IndexView;
import dev.olivine.search.query.QueryNode.CircleNode;
import dev.olivine.search.query.QueryNode.RangeNode;
import dev.olivine.search.schema.Coordinates;
import dev.olivine.search.schema.FieldDefinition;

import org.roaringbitmap.RoaringBitmap;

import java.util.function.Predicate;

/**
 * Finds candidates in a range of a {@link NumberIndex}, and tests each by its document's numbers.
 */
final class NumberMatcher extends DocumentMatcher {
    /** Makes up for rounding at the edges of a circle's latitudes. */
    private static final double MARGIN_DEGREES = 1e-9;

    private final IndexView view;
    private final FieldDefinition field;
    private final double min;
    private final double max;
    private final Predicate<double[]> test;

    private NumberMatcher(
            IndexView view,
            FieldDefinition field,
            double min,
            double max,
            Predicate<double[]> test) {
        this.view = view;
        this.field = field;
        this.min = min;
        this.max = max;
        this.test = test;
    }

    static NumberMatcher of(RangeNode range, IndexView view) {
        return new NumberMatcher(
                view,
                range.field(),
                range.min(),
                range.max(),
                numbers -> {
                    for (double number : numbers) {
                        if (number >= range.min() && number <= range.max()) {
                            return true;
                        }
                    }
                    return false;
                });
    }

    static NumberMatcher of(CircleNode circle, IndexView view) {
        Coordinates center = circle.center();
        double reach = Coordinates.degreesOf(circle.meters()) + MARGIN_DEGREES;
        return new NumberMatcher(
                view,
                circle.field(),
                center.latitude() - reach,
                center.latitude() + reach,
                points -> {
                    for (int i = 0; i < points.length; i += 2) {
                        if (center.metersTo(points[i], points[i + 1]) <= circle.meters()) {
                            return true;
                        }
                    }
                    return false;
                });
    }

    @Override
    long cost(long limit) {
        return view.numbers(field).estimate(min, max, limit);
    }

    @Override
    void collect(RoaringBitmap candidates) {
        view.numbers(field).forEach(min, max, candidates::add);
    }

    @Override
    boolean matches(int id) {
        double[] numbers = view.document(id).numbers(field);
        return numbers != null && test.test(numbers);
    }
}
