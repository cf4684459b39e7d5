package dev.olivine.server.geo;

/** Two meridians and two parallels, in degrees. They may lie off the map. */
record Bounds(double west, double south, double east, double north) {
    /** Those of all that is within so many meters east or west, and north or south, of a point. */
    static Bounds around(Point center, double acrossMeters, double alongMeters) {
        double along = alongMeters / Point.EARTH_RADIUS_METERS / Point.RADIANS_PER_DEGREE;
        // A degree of longitude is shortest on the edge that is nearer to a pole.
        double poleward = (Math.abs(center.latitude()) + along) * Point.RADIANS_PER_DEGREE;
        double across =
                acrossMeters
                        / Point.EARTH_RADIUS_METERS
                        / Math.cos(poleward)
                        / Point.RADIANS_PER_DEGREE;
        return new Bounds(
                center.longitude() - across,
                center.latitude() - along,
                center.longitude() + across,
                center.latitude() + along);
    }
}
