package dev.olivine.server.commands.geo;

import static dev.olivine.server.commands.geo.GeoPoint.MAX_LATITUDE;
import static dev.olivine.server.commands.geo.GeoPoint.MAX_LONGITUDE;

/**
 * One cell of a geohash grid that has 2<sup>level</sup> columns and rows, counted from the
 * south-west.
 *
 * <p>A member's score is its column and row in the finest grid, with their bits interleaved, so the
 * members in any cell form one range of scores. As in Valkey and Redis, points on the very east and
 * north edges fall in an extra column and row, just outside the grid.
 */
record GeoCell(long column, long row, int level) {
    static final int FINEST = 26;

    static final long ROW_BITS = 0x5555_5555_5555_5555L;
    static final long COLUMN_BITS = ROW_BITS << 1;
    private static final double FINEST_SHARE = 1.0 / (1L << FINEST);
    private static final String BASE_32 = "0123456789bcdefghjkmnpqrstuvwxyz";

    static GeoCell around(GeoPoint point, int level) {
        return around(point, level, MAX_LATITUDE);
    }

    /** Decodes a score. One set by ZADD may be any double, and is cast as Valkey does on x86-64. */
    static GeoCell ofScore(double score) {
        long bits = score < 0x1p63 ? (long) score : score < 0x1p64 ? (long) (score - 0x1p64) : 0;
        return new GeoCell(Long.compress(bits, COLUMN_BITS), Long.compress(bits, ROW_BITS), FINEST);
    }

    /** Returns the standard geohash, whose grid reaches the poles: ten characters and a final 0. */
    static String geohash(GeoPoint point) {
        long bits = around(point, FINEST, 90).firstScore();
        StringBuilder text = new StringBuilder();
        for (int shift = 2 * FINEST - 5; shift >= 0; shift -= 5) {
            text.append(BASE_32.charAt((int) (bits >>> shift) & 31));
        }
        return text.append('0').toString();
    }

    long firstScore() {
        return (Long.expand(column, COLUMN_BITS) | Long.expand(row, ROW_BITS)) << scoreBits();
    }

    /** Returns the exclusive end of this cell's range of scores. */
    long endScore() {
        return firstScore() + (1L << scoreBits());
    }

    /** Returns the cell that is some steps east and north. The grid wraps in both directions. */
    GeoCell moved(int east, int north) {
        long last = (1L << level) - 1;
        return new GeoCell(
                east == 0 ? column : (column + east) & last,
                north == 0 ? row : (row + north) & last,
                level);
    }

    BoundingBox bounds() {
        return new BoundingBox(
                edge(column, MAX_LONGITUDE),
                edge(row, MAX_LATITUDE),
                edge(column + 1, MAX_LONGITUDE),
                edge(row + 1, MAX_LATITUDE));
    }

    GeoPoint middle() {
        BoundingBox bounds = bounds();
        return new GeoPoint(
                (bounds.west() + bounds.east()) / 2, (bounds.south() + bounds.north()) / 2);
    }

    private static GeoCell around(GeoPoint point, int level, double maxLatitude) {
        return new GeoCell(
                index(point.longitude(), MAX_LONGITUDE, level),
                index(point.latitude(), maxLatitude, level),
                level);
    }

    private static long index(double degrees, double max, int level) {
        return (long) ((degrees + max) / (2 * max) * (1L << level));
    }

    private double edge(long index, double max) {
        return (double) (index << (FINEST - level)) * FINEST_SHARE * (2 * max) - max;
    }

    private int scoreBits() {
        return 2 * (FINEST - level);
    }
}
