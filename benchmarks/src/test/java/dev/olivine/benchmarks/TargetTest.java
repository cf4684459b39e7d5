package dev.olivine.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TargetTest {
    private final Samples<Double> figures = new Samples<>();

    @Test
    void theRatioIsToWhicheverPeerIsBetter() {
        add(ServerProduct.OLIVINE, 90, 6, 1);
        add(ServerProduct.VALKEY, 1, 3);
        add(ServerProduct.REDIS, 4);
        assertThat(Target.MORE.ratio(figures)).isEqualTo(1.5);
        assertThat(Target.LESS.ratio(figures)).isEqualTo(3);
    }

    @Test
    void aPeerThatLacksTheCommandIsLeftOut() {
        add(ServerProduct.OLIVINE, 6);
        assertThat(Target.MORE.ratio(figures)).isNaN();
        add(ServerProduct.REDIS, 4);
        assertThat(Target.MORE.ratio(figures)).isEqualTo(1.5);
    }

    @Test
    void aMissIsMarked() {
        assertThat(Target.ratioAtLeast(1.2).describe(1.2)).isEqualTo("≥ 1.2");
        assertThat(Target.ratioAtLeast(1.2).describe(1.19)).isEqualTo("≥ 1.2, **missed**");
        assertThat(Target.ratioAtMost(0.5).describe(0.6)).isEqualTo("≤ 0.5, **missed**");
        assertThat(Target.MORE.describe(0.1)).isEmpty();
    }

    @Test
    void aBoundOnOlivinesOwnFigureIgnoresThePeers() {
        add(ServerProduct.OLIVINE, 25);
        add(ServerProduct.VALKEY, 100);
        Target target = Target.figureAtMost(20);
        assertThat(target.isMissedBy(target.measured(figures))).isTrue();
    }

    private void add(ServerProduct product, double... rounds) {
        for (double figure : rounds) {
            figures.add(product, figure);
        }
    }
}
