package dev.olivine.server.commands.geo;

import java.util.ArrayList;
import java.util.List;

/**
 * Chooses the cells that a search reads: the one that contains its center, and those of the eight
 * neighbors that the shape overlaps.
 *
 * <p>An unsorted reply follows the order of these cells, and COUNT ANY returns the first matches in
 * that order. The cells' size and order therefore match Valkey's and Redis's.
 */
final class CoveringCells {
    /** Half the equator on the Web Mercator map. */
    private static final double HALF_MAP_METERS = 20037726.37;

    private record CellStep(int east, int north) {}

    private static final List<CellStep> STEPS =
            List.of(
                    new CellStep(0, 0),
                    new CellStep(0, 1),
                    new CellStep(0, -1),
                    new CellStep(1, 0),
                    new CellStep(-1, 0),
                    new CellStep(1, 1),
                    new CellStep(-1, 1),
                    new CellStep(1, -1),
                    new CellStep(-1, -1));

    private CoveringCells() {}

    static List<GeoCell> of(GeoShape shape) {
        BoundingBox wanted = shape.bounds();
        GeoPoint center = shape.center().onMap();
        GeoCell middle = GeoCell.around(center, level(shape.reachMeters(), center.latitude()));
        if (middle.level() > 1 && neighborsFallShort(middle, wanted)) {
            middle = GeoCell.around(center, middle.level() - 1);
        }
        BoundingBox own = middle.bounds();
        List<GeoCell> cells = new ArrayList<>(STEPS.size());
        for (CellStep step : STEPS) {
            GeoCell cell = middle.moved(step.east, step.north);
            // The coarsest grid wraps after two cells, so each neighbor lies on both sides and none
            // can be skipped.
            if ((middle.level() == 1 || !isBeyond(step, own, wanted)) && !cells.contains(cell)) {
                cells.add(cell);
            }
        }
        return cells;
    }

    /** Returns the finest grid level whose cells are likely to be wider than the shape's radius. */
    private static int level(double reachMeters, double latitude) {
        if (reachMeters == 0) {
            return GeoCell.FINEST;
        }
        int doublings = 0;
        while (Math.scalb(reachMeters, doublings) < HALF_MAP_METERS) {
            doublings++;
        }
        int narrowing = Math.abs(latitude) > 80 ? 2 : Math.abs(latitude) > 66 ? 1 : 0;
        return Math.clamp(doublings - 1L - narrowing, 1, GeoCell.FINEST);
    }

    private static boolean neighborsFallShort(GeoCell middle, BoundingBox wanted) {
        BoundingBox northEast = middle.moved(1, 1).bounds();
        BoundingBox southWest = middle.moved(-1, -1).bounds();
        return northEast.north() < wanted.north()
                || northEast.east() < wanted.east()
                || southWest.south() > wanted.south()
                || southWest.west() > wanted.west();
    }

    private static boolean isBeyond(CellStep step, BoundingBox own, BoundingBox wanted) {
        return (step.north > 0 && own.north() > wanted.north())
                || (step.north < 0 && own.south() < wanted.south())
                || (step.east > 0 && own.east() > wanted.east())
                || (step.east < 0 && own.west() < wanted.west());
    }
}
