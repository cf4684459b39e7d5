package dev.olivine.junit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.olivine.Olivine;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Map;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.TimeUnit;

/** Runs the classes inside it, which the build does not run on their own. */
class LifecycleTest {
    private static final String PARALLEL = "junit.jupiter.execution.parallel.";

    @OlivineTest
    abstract static class Counting {
        static final CyclicBarrier BOTH_CLASSES = new CyclicBarrier(2);

        @Test
        void meets() throws Exception {
            assertThat(BOTH_CLASSES.await(1, TimeUnit.MINUTES)).isIn(0, 1);
        }

        @RepeatedTest(5)
        void counts(Olivine store) {
            count(store);
        }

        @Test
        void countsToo(Olivine store) {
            count(store);
        }

        @Nested
        class Inside {
            @RepeatedTest(5)
            void counts(Olivine store) {
                count(store);
            }
        }

        static void count(Olivine store) {
            for (long i = 1; i <= 5_000; i++) {
                assertThat(store.execute("INCR", "count")).isEqualTo(i);
            }
        }
    }

    static class First extends Counting {}

    static class Second extends Counting {}

    @Test
    void inParallelTestsOfOneServerTakeTurnsAndOthersRunBesideThem() {
        Map<String, String> parallel =
                Map.of(
                        PARALLEL + "enabled", "true",
                        PARALLEL + "mode.default", "concurrent",
                        PARALLEL + "config.strategy", "fixed",
                        PARALLEL + "config.fixed.parallelism", "6");
        assertThat(Runs.passing(parallel, First.class, Second.class)).isEqualTo(24);
    }

    @OlivineTest
    static class ShuttingDown {
        @RepeatedTest(3)
        void shutsDown(OlivineServer server) {
            assertThat(server.store().port()).isEqualTo(server.port());
            assertThat(server.store().execute("INCR", "runs")).isEqualTo(1L);
            server.store().execute("SHUTDOWN");
        }
    }

    @Test
    void afterATestShutsTheServerDownTheNextFindsOneOnTheSamePort() {
        assertThat(Runs.passing(Map.of(), ShuttingDown.class)).isEqualTo(3);
    }

    @OlivineTest
    @ParameterizedClass
    @ValueSource(ints = {1, 2})
    static class Parameterized {
        static OlivineServer first;

        Parameterized(int run) {}

        @BeforeAll
        static void remember(OlivineServer server) {
            first = server;
        }

        @Test
        void hasTheSameServer(OlivineServer server) {
            assertThat(server).isSameAs(first);
        }
    }

    @Test
    void aServerLastsForEveryRunOfItsClassAndNoLonger() {
        assertThat(Runs.passing(Map.of(), Parameterized.class)).isEqualTo(2);
        assertThatIllegalStateException().isThrownBy(() -> Parameterized.first.store().get("k"));
    }

    abstract static class TwoTests {
        @RepeatedTest(2)
        void isNeverRun(Olivine store) {
            assertThat(store).isNull();
        }
    }

    @OlivineTest(settings = "maxmemroy 1mb")
    static class Misspelled extends TwoTests {}

    @OlivineTest(settings = "maxmemory=1mb")
    static class Malformed extends TwoTests {}

    @Test
    void aBadSettingFailsItsClassOnceWithTheReason() {
        assertThat(Runs.of(Map.of(), Misspelled.class, Malformed.class).getFailures())
                .extracting(failure -> failure.getException().getMessage())
                .satisfiesExactlyInAnyOrder(
                        message -> assertThat(message).contains("the nearest is 'maxmemory'"),
                        message -> assertThat(message).contains("a name, a space and a value"));
    }
}
