package dev.olivine.lua.value;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.vm.TestInterpreter;

import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Random;

class NumeralsTest {
    private final Meter meter = new TestInterpreter().lua().meter();

    @ParameterizedTest
    @CsvSource({
        "' 12 ', 12",
        "-0, -0",
        "1700000000123, 1700000000123",
        "99999999999999.5, 1e+14",
        "123456789012345, 1.2345678901234e+14",
        ".0001, 0.0001",
        "1e-5, 1e-05",
        "0x1.8p1, 3",
        "0x.1, 0.0625",
        "1e999999999999999999999, inf",
        "-Infinity, -inf",
        "-nan, -nan",
        "nan(a_1), nan",
        "4.9e-324, 4.9406564584125e-324"
    })
    void readsAndWritesAsCDoes(String numeral, String printed) {
        assertThat(parse(numeral)).extracting(x -> text(Numerals.format(x))).isEqualTo(printed);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"", " ", ".", "-", "1e", "1e+", "0x", "1 2", "1d", "1f", "infi", "nan("})
    void refusesWhatIsNotWhollyANumber(String numeral) {
        assertThat(parse(numeral)).isNull();
    }

    @Test
    void aNulEndsTheNumeral() {
        assertThat(parse("1 \0x")).isEqualTo(1);
    }

    @Test
    void theLastOfThousandsOfDigitsBreaksATie() {
        String tie = "9007199254740993." + "0".repeat(5000);

        assertThat(parse("9007199254740993.0")).isEqualTo(0x1p53);
        assertThat(parse("9007199254740995.0")).isEqualTo(0x1p53 + 4);
        assertThat(parse(tie)).isEqualTo(0x1p53);
        assertThat(parse(tie + "1")).isEqualTo(0x1p53 + 2);
        assertThat(parse("0." + "0".repeat(200_000) + "5e200001")).isEqualTo(5);
    }

    @Test
    void quickRoundingIsExactEvenNextToATie() {
        Random random = new Random(1);
        for (int i = 0; i < 50_000; i++) {
            long digits = random.nextLong() >>> random.nextInt(4, 64);
            String numeral = digits + "5e" + random.nextInt(-30, 15);
            double number = Double.parseDouble(numeral);
            int precision = i % 2 == 0 ? Long.toString(digits).length() : random.nextInt(1, 21);
            BigDecimal exact = new BigDecimal(number);

            assertThat(parse(numeral)).isEqualTo(number);
            assertThat(new BigDecimal(text(Numerals.format(number, precision))))
                    .isEqualByComparingTo(
                            exact.round(new MathContext(precision, RoundingMode.HALF_EVEN)));
            assertThat(text(Numerals.fixed(number, precision, false)))
                    .isEqualTo(exact.setScale(precision, RoundingMode.HALF_EVEN).toPlainString());
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -1, 9, 10, -100, 999_999_999_999L, Long.MAX_VALUE, Long.MIN_VALUE})
    void writesEveryDigitOfAWholeNumber(long number) {
        assertThat(text(Numerals.formatWhole(number))).isEqualTo(Long.toString(number));
    }

    private @Nullable Double parse(String numeral) {
        byte[] padded = ("9" + numeral + "9").getBytes(ISO_8859_1);
        return Numerals.parse(padded, 1, numeral.length() + 1, meter);
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }
}
