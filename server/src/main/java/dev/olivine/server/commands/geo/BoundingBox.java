package dev.olivine.server.commands.geo;

/** A rectangle of longitudes and latitudes, in degrees. It may extend beyond the map's edges. */
record BoundingBox(double west, double south, double east, double north) {
    /** Returns the box that extends the given distances east-west and north-south from a point. */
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
