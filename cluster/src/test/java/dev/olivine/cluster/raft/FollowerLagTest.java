package dev.olivine.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.time.Duration;

class FollowerLagTest {
    private final FollowerLag lag = new FollowerLag(Duration.ofNanos(30));

    @Test
    void aFollowerThatIsAlwaysAMomentBehindKeepsUp() {
        lag.note(5, 0, 0);
        assertThat(lag.keepsUp(0)).isFalse();
        for (int now = 10; now < 200; now += 10) {
            lag.note(now + 5, now, now);
            assertThat(lag.keepsUp(now)).isTrue();
        }
    }

    @Test
    void aStuckFollowerIsBehindUntilItReachesARecentIndex() {
        for (int now = 0; now <= 100; now += 10) {
            lag.note(now, 0, now);
            assertThat(lag.keepsUp(now)).isEqualTo(now <= 40);
        }
        lag.note(110, 20, 110);
        assertThat(lag.keepsUp(110)).isFalse();
        lag.note(120, 120, 120);
        assertThat(lag.keepsUp(120)).isTrue();
    }

    @Test
    void aFollowerThatHearsOfNoLeaderFallsBehind() {
        lag.note(5, 5, 0);
        assertThat(lag.keepsUp(31)).isFalse();
    }
}
