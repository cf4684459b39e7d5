package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Random;
import java.util.stream.LongStream;

class NumbersTest {
    @Test
    void integersPrintAndParseAsJavaDoes() {
        Random random = new Random(2);
        LongStream.concat(
                        LongStream.concat(
                                LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE),
                                LongStream.iterate(1, power -> 10 * power)
                                        .limit(19)
                                        .flatMap(
                                                power ->
                                                        LongStream.of(
                                                                power - 1, power, 1 - power,
                                                                -power))),
                        random.longs(5000).map(value -> value >> random.nextInt(64)))
                .forEach(
                        value -> {
                            byte[] text = Integers.toBytes(value);
                            assertThat(text).asString(ISO_8859_1).isEqualTo(Long.toString(value));
                            assertThat(Integers.parse(text, 0, text.length)).isEqualTo(value);

                            byte[] amid = "7".repeat(40).getBytes(ISO_8859_1);
                            int end = Integers.writeOver(value, amid, 9);
                            assertThat(amid)
                                    .startsWith(("7".repeat(9) + value).getBytes(ISO_8859_1));
                            assertThat(Integers.parse(amid, 9, end - 9)).isEqualTo(value);
                        });
    }

    @Test
    void anyByteThatIsNoDigitSpoilsAnIntegerWhereverItIs() {
        for (int length = 1; length <= 9; length++) {
            for (int at = 0; at < length; at++) {
                for (int wrong = 0; wrong < 256; wrong++) {
                    byte[] text = "9".repeat(20).getBytes(ISO_8859_1);
                    text[10 + at] = (byte) wrong;
                    int count = length;
                    if ((wrong < '0' || wrong > '9') && (wrong != '-' || at > 0)) {
                        assertThatThrownBy(() -> Integers.parse(text, 10, count))
                                .isInstanceOf(NumberFormatException.class);
                    }
                }
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-",
                "-0",
                "+1",
                "01",
                " 1",
                "1 ",
                "1.0",
                "9223372036854775808",
                "-9223372036854775809",
                "9999999999999999999",
                "-9999999999999999999",
                "18446744073709551617"
            })
    void anIntegerHasOneSpelling(String text) {
        assertThatThrownBy(() -> Integers.parse(text.getBytes(ISO_8859_1), 0, text.length()))
                .isInstanceOf(NumberFormatException.class);
    }

    @ParameterizedTest
    @CsvSource({
        "0.1, 0.2, 0.3",
        "1234.56, 0, 1234.56",
        "7.25, .75, 8",
        "5., +5E+1, 55",
        "0, -1e-18, 0",
        "0, 1e-17, 0.00000000000000001",
        "1e20, 0, 100000000000000000000",
        "0x10, -0x1.8p1, 13",
        "3, 0e99999999999, 3"
    })
    void decimalsAddExactly(String a, String b, String sum) {
        assertThat(add(a, b)).isEqualTo(sum);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                ".",
                "nan",
                " 1",
                "1 ",
                "2d",
                "1f",
                "5e",
                "0x",
                "1e5000",
                "1e-5000",
                "1e999999999999",
                "0x1p-99999999"
            })
    void aDecimalOutsideTheSyntaxOrRangeOfCIsRefused(String text) {
        assertThatThrownBy(() -> add("0", text)).isInstanceOf(NumberFormatException.class);
    }

    @ParameterizedTest
    @CsvSource({"1, inf", "-Infinity, 1", "inf, -inf", "1e4932, 1e4932"})
    void anInfiniteSumIsRefused(String a, String b) {
        assertThatThrownBy(() -> add(a, b)).isInstanceOf(ArithmeticException.class);
    }

    @Test
    void plainDecimalsAddAsBigDecimalsDo() {
        Random random = new Random(3);
        for (int i = 0; i < 20_000; i++) {
            BigDecimal a = randomDecimal(random);
            BigDecimal b = i % 100 == 0 ? a.negate() : randomDecimal(random);
            BigDecimal sum = a.add(b).setScale(17, RoundingMode.HALF_EVEN).stripTrailingZeros();
            assertThat(add(a.toPlainString(), b.toPlainString())).isEqualTo(sum.toPlainString());
        }
    }

    private static BigDecimal randomDecimal(Random random) {
        return BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(20));
    }

    private static String add(String a, String b) {
        return new String(
                Decimals.add(
                        a.getBytes(ISO_8859_1),
                        0,
                        a.length(),
                        b.getBytes(ISO_8859_1),
                        0,
                        b.length()),
                ISO_8859_1);
    }
}
