package dev.olivine.server.commands.geo;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.util.Random;

class SearchWindowTest {
    private final Random random = new Random(1);

    @Test
    void aWindowHoldsEveryPlaceInItsShapeAndRulesOthersOut() {
        int inside = 0;
        int ruledOut = 0;
        for (int round = 0; round < 2000; round++) {
            GeoPoint center =
                    new GeoPoint(random.nextDouble(-185, 185), random.nextDouble(-87, 87)).onMap();
            double meters = Math.pow(10, random.nextDouble(-1, 7.5));
            GeoShape shape =
                    random.nextBoolean()
                            ? new GeoShape.Circle(center, meters)
                            : new GeoShape.Box(center, meters, meters * random.nextDouble(0.01, 3));
            SearchWindow window = SearchWindow.around(shape.bounds());
            for (int place = 0; place < 100; place++) {
                long score = near(center, meters / 100_000).score();
                if (shape.metersIfInside(GeoPoint.ofScore((double) score)) != GeoShape.OUTSIDE) {
                    inside++;
                    assertThat(window.contains(score)).as("%s has %d", shape, score).isTrue();
                    assertThat(score).isBetween(window.firstScore(), window.lastScore());
                } else if (!window.contains(score)) {
                    ruledOut++;
                }
            }
        }
        assertThat(inside).isGreaterThan(20_000);
        assertThat(ruledOut).isGreaterThan(20_000);
    }

    @Test
    void theFloorOfADistanceIsNeverAboveIt() {
        for (int round = 0; round < 50_000; round++) {
            GeoPoint center = near(new GeoPoint(0, 0), 90);
            GeoPoint point = near(center, Math.pow(10, random.nextDouble(-7, 2.5)));
            assertThat(new DistanceFloor(center).metersTo(point))
                    .isLessThanOrEqualTo(center.metersTo(point));
        }
    }

    private GeoPoint near(GeoPoint center, double degrees) {
        double across = random.nextGaussian() * degrees / Math.cos(center.latitudeRadians());
        return new GeoPoint(
                        Math.IEEEremainder(center.longitude() + across, 360),
                        center.latitude() + random.nextGaussian() * degrees)
                .onMap();
    }
}
