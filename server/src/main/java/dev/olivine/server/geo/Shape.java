package dev.olivine.server.geo;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;

/** The region of a search. */
sealed interface Shape {
    /** As {@link #metersIfInside}'s answer for a point that is not. */
    double OUTSIDE = -1;

    /** Where distances are measured from. */
    Point center();

    Bounds bounds();

    /** The distance from the center to the farthest part. */
    double reachMeters();

    /** A point's distance from the center, or {@link #OUTSIDE}. */
    double metersIfInside(Point point);

    record Circle(Point center, double reachMeters) implements Shape {
        @Override
        public Bounds bounds() {
            return Bounds.around(center, reachMeters, reachMeters);
        }

        @Override
        public double metersIfInside(Point point) {
            // Most of a cover is outside, and this needs no sines. The meter allows for rounding.
            if (center.metersToParallelOf(point) > reachMeters + 1) {
                return OUTSIDE;
            }
            double meters = center.metersTo(point);
            return meters <= reachMeters ? meters : OUTSIDE;
        }
    }

    /** Its width is measured at each point's own latitude. */
    record Box(Point center, double halfWidthMeters, double halfHeightMeters) implements Shape {
        @Override
        public Bounds bounds() {
            return Bounds.around(center, halfWidthMeters, halfHeightMeters);
        }

        @Override
        public double reachMeters() {
            return Math.hypot(halfWidthMeters, halfHeightMeters);
        }

        @Override
        public double metersIfInside(Point point) {
            boolean inside =
                    center.metersToParallelOf(point) <= halfHeightMeters
                            && point.metersTo(new Point(center.longitude(), point.latitude()))
                                    <= halfWidthMeters;
            return inside ? center.metersTo(point) : OUTSIDE;
        }
    }

    /** Its sides are straight on a plain grid of degrees, so it never crosses the date line. */
    record Polygon(List<Point> corners, Point center, Bounds bounds) implements Shape {
        static Polygon of(List<Point> corners) {
            DoubleSummaryStatistics longitudes =
                    corners.stream().mapToDouble(Point::longitude).summaryStatistics();
            DoubleSummaryStatistics latitudes =
                    corners.stream().mapToDouble(Point::latitude).summaryStatistics();
            return new Polygon(
                    corners,
                    mean(corners),
                    new Bounds(
                            longitudes.getMin(),
                            latitudes.getMin(),
                            longitudes.getMax(),
                            latitudes.getMax()));
        }

        @Override
        public double reachMeters() {
            return Stream.of(
                            new Point(bounds.west(), bounds.south()),
                            new Point(bounds.west(), bounds.north()),
                            new Point(bounds.east(), bounds.south()),
                            new Point(bounds.east(), bounds.north()))
                    .mapToDouble(center::metersTo)
                    .reduce(0, Math::max);
        }

        /** A point is inside if an odd number of sides lie due east of it. */
        @Override
        public double metersIfInside(Point point) {
            if (point.latitude() < bounds.south() || point.latitude() > bounds.north()) {
                return OUTSIDE;
            }
            int crossings = 0;
            Point previous = corners.getLast();
            for (Point corner : corners) {
                crossings += liesEastOf(point, corner, previous) ? 1 : 0;
                previous = corner;
            }
            return crossings % 2 == 1 ? center.metersTo(point) : OUTSIDE;
        }

        private static boolean liesEastOf(Point point, Point from, Point to) {
            if ((from.latitude() > point.latitude()) == (to.latitude() > point.latitude())) {
                return false;
            }
            double run = to.longitude() - from.longitude();
            double rise = to.latitude() - from.latitude();
            double climbed = point.latitude() - from.latitude();
            return point.longitude() < from.longitude() + run * climbed / rise;
        }

        /** The direction of the sum of the corners, as unit vectors from the Earth's middle. */
        private static Point mean(List<Point> corners) {
            double x = 0;
            double y = 0;
            double z = 0;
            for (Point corner : corners) {
                double fromAxis = Math.cos(corner.latitudeRadians());
                x += fromAxis * Math.cos(corner.longitudeRadians());
                y += fromAxis * Math.sin(corner.longitudeRadians());
                z += Math.sin(corner.latitudeRadians());
            }
            return new Point(
                    Math.atan2(y, x) / Point.RADIANS_PER_DEGREE,
                    Math.atan2(z, Math.sqrt(x * x + y * y)) / Point.RADIANS_PER_DEGREE);
        }
    }
}
