package dev.olivine.json.text;

import static dev.olivine.json.RandomJson.parse;
import static dev.olivine.json.RandomJson.text;
import static dev.olivine.json.RandomJson.utf8;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.json.RandomJson;
import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.HexFormat;
import java.util.Random;

class JsonTextTest {
    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            textBlock =
                    """
                    -9223372036854775808 => -9223372036854775808
                    -9223372036854775809 => -9.223372036854776e18
                    18446744073709551615 => 18446744073709551615
                    18446744073709551616 => 1.8446744073709552e19
                    [-0, 0.0, 1.50, 100.0, 1E2, 1e15, 1e16] => [-0.0,0.0,1.5,100.0,100.0,1000000000000000.0,1e16]
                    [0.00001, 0.0000012, 1e-400] => [0.00001,1.2e-6,0.0]
                    0.30000000000000004 => 0.30000000000000004
                    "\\u00e9\\ud83d\\ude00\\/\\b\\u001f" => "é😀/\\b\\u001f"
                    {"a":1, "b":2, "a":[3]} => {"a":[3],"b":2}
                    """)
    void aValueIsPrintedAsRedisPrintsIt(String given, String printed) {
        assertThat(text(parse(given))).isEqualTo(printed);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            textBlock =
                    """
                    '' => EOF while parsing a value at line 1 column 0
                    x => expected value at line 1 column 1
                    nul1 => expected ident at line 1 column 4
                    [1,] => trailing comma at line 1 column 4
                    [1 2] => expected `,` or `]` at line 1 column 4
                    {1:2} => key must be a string at line 1 column 2
                    {"a" 2} => expected `:` at line 1 column 6
                    01 => invalid number at line 1 column 2
                    1e999 => number out of range at line 1 column 5
                    "\\x" => invalid escape at line 1 column 3
                    "\\ud83d" => lone leading surrogate in hex escape at line 1 column 7
                    1 1 => trailing characters at line 1 column 3
                    """)
    void anErrorSaysWhereItIs(String given, String error) {
        assertThatThrownBy(() -> parse(given)).hasMessage(error);
    }

    @Test
    void nestingIsLimited() {
        assertThat(parse("[".repeat(127) + "]".repeat(127)).depth()).isEqualTo(127);
        assertThatThrownBy(() -> parse("[".repeat(100_000)))
                .hasMessage("recursion limit exceeded at line 1 column 128");
    }

    @Test
    void everyDoubleSurvivesItsText() {
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            double number =
                    i % 2 == 0
                            ? Double.longBitsToDouble(random.nextLong())
                            : random.nextInt() / Math.pow(10, random.nextInt(25));
            if (Double.isFinite(number)) {
                String printed = text(JsonValue.of(number));
                assertThat(parse(printed).asDouble()).isEqualTo(number);
                assertThat(text(parse(printed))).isEqualTo(printed);
            }
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            textBlock =
                    """
                    BF16 => [3.14,1.0,"a",3.14159265358]
                    FP16 => [3.14,1.0,"a",3.14159265358]
                    FP32 => [3.1415927,1.0,"a",3.14159265358]
                    FP64 => [3.14159265358,1.0,"a",3.14159265358]
                    """)
    void theNumbersAtAnArraysStartAreRounded(FloatPrecision precision, String printed) {
        Bytes given = utf8("[3.14159265358,1,\"a\",3.14159265358]");
        assertThat(text(JsonParser.parse(given, precision, JsonBuilder.UNMETERED)))
                .isEqualTo(printed);
    }

    @Test
    void randomTextSurvivesAndDamagedTextIsRefusedOrStable() {
        RandomJson random = new RandomJson(new Random(2));
        int refused = 0;
        for (int i = 0; i < 3_000; i++) {
            String given = random.value(3);
            assertThat(text(parse(given))).isEqualTo(given);
            for (int j = 0; j < 5; j++) {
                try {
                    Bytes printed =
                            JsonWriter.compact(
                                    JsonParser.parse(
                                            random.damaged(
                                                    given.getBytes(UTF_8), "\"\\u{}[],:-.e0")));
                    assertThat(utf8(new String(printed.toArray(), UTF_8))).isEqualTo(printed);
                    assertThat(JsonWriter.compact(JsonParser.parse(printed))).isEqualTo(printed);
                } catch (JsonException e) {
                    assertThat(e).hasMessageContaining(" at line ");
                    refused++;
                }
            }
        }
        assertThat(refused).isBetween(5_000, 14_500);
    }

    @Test
    void cborIsReadWithItsTypedArraysAndDamagedCborIsRefusedOrValid() {
        byte[] cbor =
                HexFormat.of()
                        .parseHex(
                                "a2616186f6f53863f93e001bffffffffffffffff62c3a96162"
                                    + "84d84d44feff0201d855449a99993ed85442003eda0001000042c03f");
        assertThat(text(CborParser.parse(Bytes.of(cbor), JsonBuilder.UNMETERED)))
                .isEqualTo(
                        "{\"a\":[null,true,-100,1.5,18446744073709551615,\"é\"],\"b\":[[-2,258],[0.3],[1.5],[1.5]]}");
        RandomJson random = new RandomJson(new Random(3));
        for (int i = 0; i < 20_000; i++) {
            String printed;
            try {
                printed =
                        text(
                                CborParser.parse(
                                        random.damaged(cbor, "\u009b\u00bb{\u0081"),
                                        JsonBuilder.UNMETERED));
            } catch (JsonException e) {
                assertThat(e).hasMessageStartingWith("at offset");
                continue;
            }
            assertThat(text(parse(printed))).isEqualTo(printed);
        }
    }
}
