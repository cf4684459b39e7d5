package dev.olivine.search.schema;

/** A point on the Earth, in degrees. */
public record Coordinates(double longitude, double latitude) {
    /** The radius that Redis uses. */
    private static final double EARTH_RADIUS_METERS = 6372797.560856;

    private static final double MAX_LATITUDE = 85.05112878;

    /** Returns whether it is on Redis's map, which leaves out the poles. */
    public boolean isValid() {
        return Math.abs(longitude) <= 180 && Math.abs(latitude) <= MAX_LATITUDE;
    }

    /** Returns how many degrees of latitude a distance spans. */
    public static double degreesOf(double meters) {
        return Math.toDegrees(meters / EARTH_RADIUS_METERS);
    }

    /** Returns the great-circle distance. */
    public double metersTo(double otherLongitude, double otherLatitude) {
        double north = Math.sin(Math.toRadians(otherLatitude - latitude) / 2);
        double east = Math.sin(Math.toRadians(otherLongitude - longitude) / 2);
        double scale = Math.cos(Math.toRadians(latitude)) * Math.cos(Math.toRadians(otherLatitude));
        return 2
                * EARTH_RADIUS_METERS
                * Math.asin(Math.sqrt(Math.min(north * north + scale * east * east, 1)));
    }
}
