package dev.olivine.server.commands.geo;

import dev.olivine.server.commands.sort.BoundedSorter;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.MemberCursor;

import java.util.Comparator;
import java.util.List;

/** Finds the members that match a geo search, holding at most about twice COUNT at a time. */
final class GeoMatches {
    record Hit(Bytes name, double score, double meters, long sortKey)
            implements BoundedSorter.SortItem {}

    /** Estimated heap bytes for each hit, including its copy in a stored set. */
    private static final int HIT_BYTES = 200;

    private static final Comparator<Hit> ORDER = Comparator.comparingLong(Hit::sortKey);

    private final Call call;
    private final GeoQuery query;
    private final GeoShape shape;
    private final DistanceFloor floor;
    private final BoundedSorter<Hit> hits;
    private long found;

    private GeoMatches(Call call, GeoQuery query) {
        this.call = call;
        this.query = query;
        this.shape = query.shape();
        this.floor = new DistanceFloor(shape.center());
        this.hits = new BoundedSorter<>(ORDER, Math.clamp(query.count, 0, Integer.MAX_VALUE));
    }

    /** Returns the hits in the query's order. Ties stay in the order in which they were found. */
    static List<Hit> of(Call call, GeoQuery query) {
        return query.places.isEmpty() ? List.of() : new GeoMatches(call, query).find();
    }

    private List<Hit> find() {
        SearchWindow window = SearchWindow.around(shape.bounds());
        for (GeoCell cell : CoveringCells.of(shape)) {
            SearchWindow part = window.within(cell);
            if (!part.isEmpty()) {
                search(part);
            }
        }
        return hits.sort();
    }

    private void search(SearchWindow window) {
        MemberCursor member =
                query.places.cursor(
                        (double) window.firstScore(),
                        (double) (window.lastScore() + 1),
                        score ->
                                window.contains((long) score)
                                        && !isTooFar(GeoPoint.ofScore(score)));
        while (!(query.any && found == query.count) && member.next()) {
            double score = member.score();
            double meters = shape.metersIfInside(GeoPoint.ofScore(score));
            if (meters != GeoShape.OUTSIDE) {
                add(member.name().bytes(), score, meters);
            }
        }
    }

    /** Returns whether a point is certainly outside a circle, or beyond the COUNT nearest. */
    private boolean isTooFar(GeoPoint point) {
        double meters = floor.metersTo(point);
        return (shape instanceof GeoShape.Circle circle && meters > circle.reachMeters())
                || (query.order == GeoQuery.Order.NEAREST_FIRST
                        && !query.any
                        && !hits.mayKeep(BoundedSorter.keyOf(meters)));
    }

    private void add(Bytes name, double score, double meters) {
        if (found++ < hits.capacity()) {
            call.memory().spend(HIT_BYTES);
        }
        long sortKey =
                switch (query.order) {
                    case NEAREST_FIRST -> BoundedSorter.keyOf(meters);
                    case FARTHEST_FIRST -> ~BoundedSorter.keyOf(meters);
                    case NONE -> found << Integer.SIZE;
                };
        hits.add(new Hit(name, score, meters, sortKey));
    }
}
