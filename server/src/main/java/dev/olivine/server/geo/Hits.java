package dev.olivine.server.geo;

import dev.olivine.server.command.Call;
import dev.olivine.storage.Member;
import dev.olivine.storage.SortedSetValue;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;

/** Finds the places that a query asks for, and holds no more than about twice its COUNT. */
final class Hits {
    record Hit(Member member, double meters) {}

    /** A hit with its member, and perhaps its copy in a stored set. */
    private static final int HIT_BYTES = 200;

    private static final int MIN_BATCH = 64;
    private static final Comparator<Hit> NEAREST_FIRST = Comparator.comparingDouble(Hit::meters);

    private final Call call;
    private final Query query;
    private final List<Hit> hits = new ArrayList<>();
    private int mostHeld;

    private Hits(Call call, Query query) {
        this.call = call;
        this.query = query;
    }

    static List<Hit> of(Call call, Query query) {
        return query.places.isEmpty() ? List.of() : new Hits(call, query).find();
    }

    private List<Hit> find() {
        SortedSetValue places = query.places;
        Shape shape = query.shape();
        for (Cell cell : Cover.of(shape)) {
            Iterator<Member> members =
                    places.range(
                            places.countBelow((double) cell.firstScore(), false),
                            places.countBelow((double) cell.endScore(), false),
                            false);
            while (members.hasNext() && !(query.any && hits.size() == query.count)) {
                Member member = members.next();
                double meters = shape.metersIfInside(Point.ofScore(member.score()));
                if (meters != Shape.OUTSIDE) {
                    add(new Hit(member, meters));
                }
            }
        }
        keepBest();
        return hits;
    }

    private void add(Hit hit) {
        if (hits.size() == mostHeld) {
            call.spend(HIT_BYTES);
            mostHeld++;
        }
        hits.add(hit);
        if (hits.size() >= MIN_BATCH && hits.size() / 2 >= query.count) {
            keepBest();
        }
    }

    /** The sort is stable, so places that are equally far stay in the order they were found. */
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
