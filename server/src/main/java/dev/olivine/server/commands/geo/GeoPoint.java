package dev.olivine.server.commands.geo;

import static dev.olivine.server.commands.sortedsets.ZsetMemberCommands.nextScore;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;

/** A position in degrees, on a spherical Earth. */
record GeoPoint(double longitude, double latitude) {
    static final double MAX_LONGITUDE = 180;

    /** The latitude at which the Web Mercator map ends. */
    static final double MAX_LATITUDE = 85.05112878;

    static final double EARTH_RADIUS_METERS = 6372797.560856;
    static final double RADIANS_PER_DEGREE = Math.PI / 180;

    /** Longitudes count as equal if the sine of half their difference is no more than this. */
    private static final double SAME_MERIDIAN = 1e-15;

    /** Reads a longitude and a latitude that are on the map. */
    static GeoPoint next(Call call) {
        double longitude = nextScore(call, "value is not a valid float");
        double latitude = nextScore(call, "value is not a valid float");
        if (Math.abs(longitude) > MAX_LONGITUDE || Math.abs(latitude) > MAX_LATITUDE) {
            throw CommandException.error(
                    "invalid longitude,latitude pair "
                            + GeoNumbers.sixPlaces(longitude)
                            + ","
                            + GeoNumbers.sixPlaces(latitude));
        }
        return new GeoPoint(longitude, latitude);
    }

    /** Returns the center of the cell that a score encodes. Every score decodes to some cell. */
    static GeoPoint ofScore(double score) {
        return GeoCell.ofScore(score).middle().onMap();
    }

    long score() {
        return GeoCell.around(this, GeoCell.FINEST).firstScore();
    }

    GeoPoint onMap() {
        return new GeoPoint(within(longitude, MAX_LONGITUDE), within(latitude, MAX_LATITUDE));
    }

    double longitudeRadians() {
        return longitude * RADIANS_PER_DEGREE;
    }

    double latitudeRadians() {
        return latitude * RADIANS_PER_DEGREE;
    }

    /** Returns the great-circle distance, by the haversine formula. */
    double metersTo(GeoPoint other) {
        return metersTo(other, cosine());
    }

    /** Returns the cosine of the latitude. */
    double cosine() {
        return Math.cos(latitudeRadians());
    }

    /** The same distance, for a caller that has kept this point's {@link #cosine}. */
    double metersTo(GeoPoint other, double cosine) {
        double across = sine((other.longitudeRadians() - longitudeRadians()) / 2);
        if (Math.abs(across) <= SAME_MERIDIAN) {
            return metersToParallelOf(other);
        }
        double along = sine((other.latitudeRadians() - latitudeRadians()) / 2);
        double narrowing = cosine * other.cosine();
        // For antipodal points, rounding can push the sum above 1.
        double haversine = Math.min(along * along + narrowing * across * across, 1);
        return 2 * EARTH_RADIUS_METERS * arcSine(Math.sqrt(haversine));
    }

    /** Returns the distance due north or south to the other point's latitude. */
    double metersToParallelOf(GeoPoint other) {
        return EARTH_RADIUS_METERS * Math.abs(other.latitudeRadians() - latitudeRadians());
    }

    /**
     * Computes the arcsine. {@code Math.asin} took half of a search's time, so distances up to
     * about 100 km use the Taylor series, which is just as precise there.
     */
    private static double arcSine(double x) {
        if (x > 0x1p-7) {
            return Math.asin(x);
        }
        double square = x * x;
        return x + x * square * (1.0 / 6 + square * (3.0 / 40 + square * (15.0 / 336)));
    }

    /** Like {@link #arcSine}, this takes the series for small angles. */
    private static double sine(double x) {
        if (Math.abs(x) > 0x1p-7) {
            return Math.sin(x);
        }
        double square = x * x;
        return x - x * square * (1.0 / 6 - square * (1.0 / 120 - square * (1.0 / 5040)));
    }

    /** Unlike {@code Math.clamp}, this spends nothing on NaN and the sign of zero. */
    private static double within(double degrees, double max) {
        return Math.abs(degrees) > max ? Math.copySign(max, degrees) : degrees;
    }
}
