package dev.olivine.server.commands.geo;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.value.Member;
import dev.olivine.storage.value.SortedSetValue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** Finds the members that match a geo search, holding at most about twice COUNT at a time. */
final class GeoMatches {
    record Hit(Member member, double meters) {}

    /** Estimated heap bytes for each hit, including its copy in a stored set. */
    private static final int HIT_BYTES = 200;

    private static final int MIN_BATCH = 64;
    private static final Comparator<Hit> NEAREST_FIRST = Comparator.comparingDouble(Hit::meters);

    private final Call call;
    private final GeoQuery query;
    private final List<Hit> hits = new ArrayList<>();
    private int mostHeld;

    private GeoMatches(Call call, GeoQuery query) {
        this.call = call;
        this.query = query;
    }

    static List<Hit> of(Call call, GeoQuery query) {
        return query.places.isEmpty() ? List.of() : new GeoMatches(call, query).find();
    }

    private List<Hit> find() {
        SortedSetValue places = query.places;
        GeoShape shape = query.shape();
        for (GeoCell cell : CoveringCells.of(shape)) {
            Iterator<Member> members =
                    places.range(
                            places.countBelow((double) cell.firstScore(), false),
                            places.countBelow((double) cell.endScore(), false),
                            false);
            while (members.hasNext() && !(query.any && hits.size() == query.count)) {
                Member member = members.next();
                double meters = shape.metersIfInside(GeoPoint.ofScore(member.score()));
                if (meters != GeoShape.OUTSIDE) {
                    add(new Hit(member, meters));
                }
            }
        }
        keepBest();
        return hits;
    }

    private void add(Hit hit) {
        if (hits.size() == mostHeld) {
            call.memory().spend(HIT_BYTES);
            mostHeld++;
        }
        hits.add(hit);
        if (hits.size() >= MIN_BATCH && hits.size() / 2 >= query.count) {
            keepBest();
        }
    }

    /** Sorts the hits and keeps COUNT. The sort is stable, so ties stay in the order found. */
    private void keepBest() {
        switch (query.order) {
            case NEAREST_FIRST -> hits.sort(NEAREST_FIRST);
            case FARTHEST_FIRST -> hits.sort(NEAREST_FIRST.reversed());
            case NONE -> {}
        }
        if (hits.size() > query.count) {
            hits.subList((int) query.count, hits.size()).clear();
        }
    }
}
