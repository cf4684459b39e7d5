package dev.olivine.server.commands.geo;

import static dev.olivine.server.commands.geo.GeoCell.COLUMN_BITS;
import static dev.olivine.server.commands.geo.GeoCell.ROW_BITS;
import static dev.olivine.server.commands.geo.GeoPoint.MAX_LATITUDE;
import static dev.olivine.server.commands.geo.GeoPoint.MAX_LONGITUDE;

/**
 * A rectangle of the finest grid that certainly holds a shape. Most members of the {@link
 * CoveringCells} lie outside it, and their scores alone show that.
 *
 * <p>Each edge is a column or a row with its bits spread out as they are in a score. That keeps
 * their order, so a score needs only to be masked, and not decoded.
 */
record SearchWindow(long west, long south, long east, long north) {
    private static final SearchWindow EVERYWHERE =
            new SearchWindow(0, 0, COLUMN_BITS & Long.MAX_VALUE, ROW_BITS);

    /** Up to this width, the curve of the Earth takes no shape 1% beyond its bounds. */
    private static final double MAX_DEGREES = 20;

    /** More than a cell of the finest grid, whose members count as being in its middle. */
    private static final double MARGIN_DEGREES = 1e-5;

    static SearchWindow around(BoundingBox bounds) {
        double width = bounds.east() - bounds.west();
        double margin = width / 100 + MARGIN_DEGREES;
        GeoPoint low = new GeoPoint(bounds.west() - margin, bounds.south() - MARGIN_DEGREES);
        GeoPoint high = new GeoPoint(bounds.east() + margin, bounds.north() + MARGIN_DEGREES);
        if (!(width <= MAX_DEGREES && isInsideMap(low) && isInsideMap(high))) {
            return EVERYWHERE;
        }
        long first = low.score();
        long last = high.score();
        return new SearchWindow(
                first & COLUMN_BITS, first & ROW_BITS, last & COLUMN_BITS, last & ROW_BITS);
    }

    /** Returns the part of this window that is in a cell. It may be {@linkplain #isEmpty empty}. */
    SearchWindow within(GeoCell cell) {
        long first = cell.firstScore();
        long last = cell.endScore() - 1;
        return new SearchWindow(
                Math.max(west, first & COLUMN_BITS),
                Math.max(south, first & ROW_BITS),
                Math.min(east, last & COLUMN_BITS),
                Math.min(north, last & ROW_BITS));
    }

    boolean isEmpty() {
        return west > east || south > north;
    }

    long firstScore() {
        return west | south;
    }

    long lastScore() {
        return east | north;
    }

    boolean contains(long score) {
        long column = score & COLUMN_BITS;
        long row = score & ROW_BITS;
        return ((column - west) | (east - column) | (row - south) | (north - row)) >= 0;
    }

    private static boolean isInsideMap(GeoPoint point) {
        return Math.abs(point.longitude()) < MAX_LONGITUDE
                && Math.abs(point.latitude()) < MAX_LATITUDE;
    }
}
