package dev.olivine.server.commands.geo;

/**
 * Finds, without trigonometry, a distance from a center that a point is certainly not nearer than.
 * Nearby it is within a hair of the true distance, so a search need measure few points exactly.
 *
 * <p>It is the haversine formula, with each term replaced by one that is never larger.
 */
final class DistanceFloor {
    /** What is taken off to allow for rounding. */
    private static final double MARGIN_METERS = 0.001;

    private final GeoPoint center;
    private final double cosine;

    DistanceFloor(GeoPoint center) {
        this.center = center;
        this.cosine = center.cosine();
    }

    double metersTo(GeoPoint point) {
        double north = Math.abs(point.latitudeRadians() - center.latitudeRadians());
        double along = belowSine(north / 2);
        double across = belowSine((point.longitudeRadians() - center.longitudeRadians()) / 2);
        // A cosine changes by less than its angle does.
        double narrowing = north < cosine ? cosine * (cosine - north) : 0;
        double halfChord = Math.sqrt(along * along + narrowing * across * across);
        return 2 * GeoPoint.EARTH_RADIUS_METERS * halfChord - MARGIN_METERS;
    }

    /** Returns a number that is no farther from zero than the sine of an angle. */
    private static double belowSine(double angle) {
        double share = 1 - angle * angle * (1.0 / 6);
        return share > 0 ? angle * share : 0;
    }
}
