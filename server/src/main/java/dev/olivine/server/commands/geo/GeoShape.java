package dev.olivine.server.commands.geo;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;

/** The region of a search. */
sealed interface GeoShape {
    /** What {@link #metersIfInside} returns for a point outside the shape. */
    double OUTSIDE = -1;

    /** Returns the point from which distances are measured. */
    GeoPoint center();

    BoundingBox bounds();

    /** Returns the distance from the center to the farthest point of the shape. */
    double reachMeters();

    /** Returns a point's distance from the center, or {@link #OUTSIDE}. */
    double metersIfInside(GeoPoint point);

    /** A circle, which keeps its center's {@linkplain GeoPoint#cosine cosine}. */
    record Circle(GeoPoint center, double reachMeters, double cosine) implements GeoShape {
        Circle(GeoPoint center, double reachMeters) {
            this(center, reachMeters, center.cosine());
        }

        @Override
        public BoundingBox bounds() {
            return BoundingBox.around(center, reachMeters, reachMeters);
        }

        @Override
        public double metersIfInside(GeoPoint point) {
            double meters = center.metersTo(point, cosine);
            return meters <= reachMeters ? meters : OUTSIDE;
        }
    }

    /** A rectangle whose width is measured at the latitude of the point being tested. */
    record Box(GeoPoint center, double halfWidthMeters, double halfHeightMeters)
            implements GeoShape {
        @Override
        public BoundingBox bounds() {
            return BoundingBox.around(center, halfWidthMeters, halfHeightMeters);
        }

        @Override
        public double reachMeters() {
            return Math.hypot(halfWidthMeters, halfHeightMeters);
        }

        @Override
        public double metersIfInside(GeoPoint point) {
            boolean inside =
                    center.metersToParallelOf(point) <= halfHeightMeters
                            && point.metersTo(new GeoPoint(center.longitude(), point.latitude()))
                                    <= halfWidthMeters;
            return inside ? center.metersTo(point) : OUTSIDE;
        }
    }

    /** A polygon whose sides are straight in degrees, so it never crosses the date line. */
    record Polygon(List<GeoPoint> corners, GeoPoint center, BoundingBox bounds)
            implements GeoShape {
        static Polygon of(List<GeoPoint> corners) {
            DoubleSummaryStatistics longitudes =
                    corners.stream().mapToDouble(GeoPoint::longitude).summaryStatistics();
            DoubleSummaryStatistics latitudes =
                    corners.stream().mapToDouble(GeoPoint::latitude).summaryStatistics();
            return new Polygon(
                    corners,
                    mean(corners),
                    new BoundingBox(
                            longitudes.getMin(),
                            latitudes.getMin(),
                            longitudes.getMax(),
                            latitudes.getMax()));
        }

        @Override
        public double reachMeters() {
            return Stream.of(
                            new GeoPoint(bounds.west(), bounds.south()),
                            new GeoPoint(bounds.west(), bounds.north()),
                            new GeoPoint(bounds.east(), bounds.south()),
                            new GeoPoint(bounds.east(), bounds.north()))
                    .mapToDouble(center::metersTo)
                    .reduce(0, Math::max);
        }

        /** A point is inside if an odd number of sides lie due east of it. */
        @Override
        public double metersIfInside(GeoPoint point) {
            if (point.latitude() < bounds.south() || point.latitude() > bounds.north()) {
                return OUTSIDE;
            }
            int crossings = 0;
            GeoPoint previous = corners.getLast();
            for (GeoPoint corner : corners) {
                crossings += liesEastOf(point, corner, previous) ? 1 : 0;
                previous = corner;
            }
            return crossings % 2 == 1 ? center.metersTo(point) : OUTSIDE;
        }

        private static boolean liesEastOf(GeoPoint point, GeoPoint from, GeoPoint to) {
            if ((from.latitude() > point.latitude()) == (to.latitude() > point.latitude())) {
                return false;
            }
            double run = to.longitude() - from.longitude();
            double rise = to.latitude() - from.latitude();
            double climbed = point.latitude() - from.latitude();
            return point.longitude() < from.longitude() + run * climbed / rise;
        }

        /** Returns the centroid: the direction of the sum of the corners' unit vectors. */
        private static GeoPoint mean(List<GeoPoint> corners) {
            double x = 0;
            double y = 0;
            double z = 0;
            for (GeoPoint corner : corners) {
                double fromAxis = Math.cos(corner.latitudeRadians());
                x += fromAxis * Math.cos(corner.longitudeRadians());
                y += fromAxis * Math.sin(corner.longitudeRadians());
                z += Math.sin(corner.latitudeRadians());
            }
            return new GeoPoint(
                    Math.atan2(y, x) / GeoPoint.RADIANS_PER_DEGREE,
                    Math.atan2(z, Math.sqrt(x * x + y * y)) / GeoPoint.RADIANS_PER_DEGREE);
        }
    }
}
