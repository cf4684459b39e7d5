package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Checks the code that works on whole words against a plain array of ranks. */
class RegistersTest {
    private final Random random = new Random(1);

    @Test
    void anySparseStringIsReadAndEditedAsItsRunsSay() {
        for (int round = 0; round < 200; round++) {
            int[] ranks = new int[REGISTERS];
            Bytes value = randomRuns(ranks, round % 2 == 0);
            assertThat(CardinalityEstimator.estimate(value))
                    .isEqualTo(CardinalityEstimator.estimate(dense(ranks)));
            SparseRegisters sparse = new SparseRegisters(value);
            for (int edit = 0; edit < 100; edit++) {
                int register = random.nextInt(REGISTERS);
                assertThat(sparse.seek(register)).isEqualTo(ranks[register]);
                ranks[register] = 1 + random.nextInt(SparseRuns.MAX_RANK);
                sparse.set(ranks[register]);
            }
            Bytes edited = HyperLogLogHeader.checked(sparse.value());
            assertThat(ranksOf(RegisterUnion.of(List.of(edited)))).isEqualTo(ranks);
        }
    }

    @Test
    void aSparseStringWithOneRegisterTooManyOrTooFewIsDamaged() {
        for (int round = 0; round < 200; round++) {
            Bytes value = randomRuns(new int[REGISTERS], round % 2 == 0);
            int at = HEADER_BYTES + random.nextInt(value.length() - HEADER_BYTES);
            value.array()[at] ^= 1;
            assertThatThrownBy(() -> SparseRuns.requireWhole(value))
                    .isInstanceOf(CommandException.class);
        }
    }

    @Test
    void aUnionHasTheHighestRankOfEachRegister() {
        int[] a = random.ints(REGISTERS, 0, HyperLogLogHeader.MAX_RANK + 1).toArray();
        int[] b = random.ints(REGISTERS, 0, HyperLogLogHeader.MAX_RANK + 1).toArray();
        int[] c = new int[REGISTERS];
        Bytes union = RegisterUnion.of(List.of(dense(a), randomRuns(c, false), dense(b)));
        assertThat(ranksOf(union))
                .isEqualTo(
                        IntStream.range(0, REGISTERS)
                                .map(i -> Math.max(a[i], Math.max(b[i], c[i])))
                                .toArray());
    }

    @Test
    void anImpossibleRankIsFoundInAnyRegister() {
        for (int i = 0; i < 64; i++) {
            Bytes value = dense(new int[REGISTERS]);
            DenseRegisters.raise(value, Math.floorMod(i - 32, REGISTERS), 52 + i % 12);
            assertThatThrownBy(() -> RegisterUnion.of(List.of(value)))
                    .isInstanceOf(CommandException.class);
            assertThatThrownBy(() -> CardinalityEstimator.estimate(value))
                    .isInstanceOf(CommandException.class);
        }
    }

    @Test
    void raisingEveryRankByOneDoublesTheEstimate() {
        // This crosses the highest rank that a tally can hold.
        for (int rank = 25; rank < 45; rank++) {
            int[] ranks = random.ints(REGISTERS, rank, rank + 3).toArray();
            long before = CardinalityEstimator.estimate(dense(ranks));
            long after =
                    CardinalityEstimator.estimate(
                            dense(IntStream.of(ranks).map(r -> r + 1).toArray()));
            assertThat(after).isBetween(2 * before - 1, 2 * before + 1);
        }
    }

    /**
     * Returns a sparse string, and notes its ranks. A server never writes two wide runs in a row.
     */
    private Bytes randomRuns(int[] ranks, boolean allowsWideAfterWide) {
        ByteArrayOutputStream runs = new ByteArrayOutputStream();
        runs.write(SparseRuns.EMPTY.array(), 0, HEADER_BYTES);
        int longest = 1 << random.nextInt(4, 12);
        boolean wasWide = false;
        for (int first = 0; first < REGISTERS; ) {
            int kind = random.nextInt(wasWide && !allowsWideAfterWide ? 2 : 3);
            int most = kind == 0 ? 4 : kind == 1 ? 64 : longest;
            int length = random.nextInt(Math.min(most, REGISTERS - first));
            if (kind == 0) {
                int rank = random.nextInt(SparseRuns.MAX_RANK);
                runs.write(SparseRuns.RANKED | rank << 2 | length);
                Arrays.fill(ranks, first, first + length + 1, rank + 1);
            } else {
                if (kind == 2) {
                    runs.write(SparseRuns.WIDE | length >> 8);
                }
                runs.write(length);
            }
            wasWide = kind == 2;
            first += length + 1;
        }
        return Bytes.of(runs.toByteArray());
    }

    private static Bytes dense(int[] ranks) {
        Bytes value = RegisterUnion.of(List.of(SparseRuns.EMPTY));
        for (int register = 0; register < REGISTERS; register++) {
            DenseRegisters.raise(value, register, ranks[register]);
        }
        return value;
    }

    private static int[] ranksOf(Bytes dense) {
        return IntStream.range(0, REGISTERS)
                .map(register -> DenseRegisters.rank(dense, register))
                .toArray();
    }
}
