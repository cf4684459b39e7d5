package dev.olivine.server.commands.geo;

/** Two meridians and two parallels, in degrees. They may lie off the map. */
record BoundingBox(double west, double south, double east, double north) {
    /** Those of all that is within so many meters east or west, and north or south, of a point. */
    static BoundingBox around(GeoPoint center, double acrossMeters, double alongMeters) {
        double along = alongMeters / GeoPoint.EARTH_RADIUS_METERS / GeoPoint.RADIANS_PER_DEGREE;
        // A degree of longitude is shortest on the edge that is nearer to a pole.
        double poleward = (Math.abs(center.latitude()) + along) * GeoPoint.RADIANS_PER_DEGREE;
        double across =
                acrossMeters
                        / GeoPoint.EARTH_RADIUS_METERS
                        / Math.cos(poleward)
                        / GeoPoint.RADIANS_PER_DEGREE;
        return new BoundingBox(
                center.longitude() - across,
                center.latitude() - along,
                center.longitude() + across,
                center.latitude() + along);
    }
}
