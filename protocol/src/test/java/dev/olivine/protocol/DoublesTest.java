package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Random;

/** The expected texts are Valkey 9.1's. */
class DoublesTest {
    @ParameterizedTest
    @CsvSource({
        "0, 0",
        "-0.0, -0",
        "+5., 5",
        ".5, 0.5",
        "-INF, -inf",
        "+Infinity, inf",
        "1e18, 1000000000000000000",
        "5e18, 5e+18",
        "9223372036854775807, 9223372036854776000",
        "0.000001, 0.000001",
        "1e-7, 1e-7",
        "0.00012345, 1.2345e-4",
        "1234.1234567, 1234.1234567",
        "12345.1234567, 1.23451234567e+4",
        "1e23, 99999999999999990000000",
        "4.9e-324, 5e-324",
        "1.7976931348623157e308, 1.7976931348623157e+308",
        "0e99999999999999999999, 0"
    })
    void aScorePrintsInValkeysNotation(String sent, String printed) {
        assertThat(print(parse(sent))).isEqualTo(printed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-", ".", "nan", " 1", "1 ", "2d", "1f", "5e", "5e+", "1.2.3", "+-1", "infi"
            })
    void whatIsNoNumberIsNeitherAScoreNorABound(String text) {
        assertThatThrownBy(() -> parse(text)).isInstanceOf(NumberFormatException.class);
        assertThatThrownBy(() -> parseBound(text)).isInstanceOf(NumberFormatException.class);
    }

    @ParameterizedTest
    @CsvSource({"'', 0", "1e309, inf", "-1e309, -inf", "1e-400, 0"})
    void aBoundMayBeEmptyOrOutOfRangeButAScoreMayNot(String text, String bound) {
        assertThat(print(parseBound(text))).isEqualTo(bound);
        assertThatThrownBy(() -> parse(text)).isInstanceOf(NumberFormatException.class);
    }

    @Test
    void everyDoubleReadsBackAsItself() {
        Random random = new Random(4);
        for (long exponent = 0; exponent < 2047; exponent++) {
            for (long fraction : new long[] {0, 1, (1L << 52) - 1, random.nextLong(1L << 52)}) {
                double value = Double.longBitsToDouble(exponent << 52 | fraction);
                assertThat(parse(print(value))).isEqualTo(value);
                assertThat(parse(print(-value))).isEqualTo(-value);
            }
        }
    }

    @Test
    void shortDecimalsRoundAsJavaRoundsThem() {
        Random random = new Random(5);
        for (int i = 0; i < 20_000; i++) {
            String text =
                    BigDecimal.valueOf(
                                    random.nextLong() >> random.nextInt(64),
                                    random.nextInt(-30, 30))
                            .toString();
            assertThat(parse(text)).as(text).isEqualTo(Double.parseDouble(text));
        }
    }

    @Test
    void decimalsNearATieRoundAsJavaRoundsThem() {
        Random random = new Random(6);
        for (int i = 0; i < 20_000; i++) {
            double below = Math.scalb(1 + random.nextDouble(), random.nextInt(-1000, 1000));
            BigDecimal tie =
                    new BigDecimal(below)
                            .add(new BigDecimal(Math.nextUp(below)))
                            .divide(BigDecimal.TWO);
            RoundingMode side = random.nextBoolean() ? RoundingMode.UP : RoundingMode.DOWN;
            String text = tie.round(new MathContext(random.nextInt(16, 24), side)).toString();
            assertThat(parse(text)).as(text).isEqualTo(Double.parseDouble(text));
        }
    }

    @Test
    void theLastOfAMillionDigitsCanBreakATie() {
        String zeros = "0".repeat(1_000_000);
        assertThat(parse("9007199254740993." + zeros)).isEqualTo(9007199254740992.0);
        assertThat(parse("9007199254740993." + zeros + "1")).isEqualTo(9007199254740994.0);
        assertThat(parse("0." + zeros + "25e1000001")).isEqualTo(2.5);
    }

    private static double parse(String text) {
        return Doubles.parse(("-" + text + "7").getBytes(ISO_8859_1), 1, text.length());
    }

    private static double parseBound(String text) {
        return Doubles.parseBound(("(" + text).getBytes(ISO_8859_1), 1, text.length());
    }

    private static String print(double value) {
        return new String(Doubles.toBytes(value), ISO_8859_1);
    }
}
