package dev.olivine.lua.codec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.Map;
import java.util.Random;
import java.util.StringJoiner;

class CodecRoundTripTest {
    private static final int ROUNDS = 200;
    private static final Map<Character, String> SHORT_ESCAPES =
            Map.of(
                    '"', "\"", '\\', "\\", '/', "/", '\b', "b", '\t', "t", '\n', "n", '\f', "f",
                    '\r', "r");

    private static final String SAME =
            """
            local function same(a, b)
              if type(a) ~= 'table' or type(b) ~= 'table' then return a == b end
              for key, value in pairs(a) do if not same(value, b[key]) then return false end end
              for key in pairs(b) do if a[key] == nil then return false end end
              return true
            end
            """;

    private final TestInterpreter lua = CodecFixture.interpreter();

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void anyBytesAreEscapedAndComeBack(int seed) {
        Random random = new Random(seed);
        for (int round = 0; round < ROUNDS; round++) {
            String text = text(random);
            assertThat(lua.run("return cjson.encode" + source(text))).isEqualTo(quoted(text));
            assertThat(lua.run("return cjson.decode" + source(quoted(text)))).isEqualTo(text);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aValueComesBackFromJsonAndFromMessagePack(int seed) {
        Random random = new Random(seed);
        for (int round = 0; round < ROUNDS; round++) {
            String value = literal(random, 3);
            String script =
                    SAME
                            + "local value = "
                            + value
                            + " return same(value, cjson.decode(cjson.encode(value))),"
                            + " same(value, cmsgpack.unpack(cmsgpack.pack(value)))";
            assertThat(lua.run(script)).as(value).isEqualTo("true true");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void anIntegerOfAnyWidthComesBackFromARecord(int seed) {
        Random random = new Random(seed);
        for (int round = 0; round < ROUNDS; round++) {
            int width = random.nextInt(1, 33);
            String format = (random.nextBoolean() ? "<" : ">") + "i" + width;
            long number = random.nextLong() >> (Long.SIZE - Byte.SIZE * Math.min(width, 5));
            String script =
                    "local f = '%s' return struct.unpack(f, struct.pack(f, %d))"
                            .formatted(format, number);
            assertThat(lua.run(script)).as(format).isEqualTo(number + " " + (width + 1));
        }
    }

    /** Returns a value as Lua source. */
    private static String literal(Random random, int depth) {
        return switch (random.nextInt(depth > 0 ? 6 : 4)) {
            case 0 -> Long.toString(random.nextLong() >> random.nextInt(20, Long.SIZE));
            case 1 -> random.nextInt() + "e" + random.nextInt(-30, 30);
            case 2 -> Boolean.toString(random.nextBoolean());
            case 3 -> source(text(random));
            default -> table(random, depth);
        };
    }

    private static String table(Random random, int depth) {
        boolean isArray = random.nextBoolean();
        StringJoiner entries = new StringJoiner(",", "{", "}");
        for (int left = random.nextInt(depth == 1 ? 20 : 5); left > 0; left--) {
            String key = isArray ? "" : "k" + random.nextInt(20) + "_name=";
            entries.add(key + literal(random, depth - 1));
        }
        return entries.toString();
    }

    private static String text(Random random) {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(40); left > 0; left--) {
            text.append((char) (random.nextInt(3) == 0 ? random.nextInt(256) : 'a'));
        }
        return text.toString();
    }

    private static String source(String text) {
        StringBuilder source = new StringBuilder("'");
        text.chars().forEach(c -> source.append('\\').append(c));
        return source + "'";
    }

    private static String quoted(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (SHORT_ESCAPES.containsKey(c)) {
                json.append('\\').append(SHORT_ESCAPES.get(c));
            } else {
                json.append(c < ' ' || c == 0x7F ? "\\u%04x".formatted((int) c) : c);
            }
        }
        return json + "\"";
    }
}
