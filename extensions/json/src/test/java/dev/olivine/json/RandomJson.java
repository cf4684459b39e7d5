package dev.olivine.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.json.text.JsonParser;
import dev.olivine.json.text.JsonWriter;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes seeded random JSON text, in the form in which the writer prints it. */
public final class RandomJson {
    private final Random random;

    public RandomJson(Random random) {
        this.random = random;
    }

    /** Some containers and strings are too large to be packed. */
    public String value(int depth) {
        return switch (random.nextInt(depth == 0 ? 6 : 9)) {
            case 0 -> pick("null", "true", "false", "18446744073709551615", "1e300", "-0.0");
            case 1, 2 -> Long.toString(random.nextLong() >> random.nextInt(Long.SIZE));
            case 3 -> random.nextInt(-999, 999) + "." + random.nextInt(1, 10);
            case 4 ->
                    '"'
                            + "x"
                                    .repeat(
                                            random.nextInt(12) == 0
                                                    ? random.nextInt(1500)
                                                    : random.nextInt(9))
                            + '"';
            case 5 -> pick("\"\\n\\\"\\\\\"", "\"é😀\"", "\"\\u0001\"");
            case 6 ->
                    entries(depth)
                            .mapToObj(i -> value(depth - 1))
                            .collect(Collectors.joining(",", "[", "]"));
            default ->
                    entries(depth)
                            .mapToObj(i -> "\"k" + i + "\":" + value(depth - 1))
                            .collect(Collectors.joining(",", "{", "}"));
        };
    }

    public String pick(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** Returns a copy with a few bytes replaced, repeated or cut off. */
    public Bytes damaged(byte[] original, String alphabet) {
        byte[] bytes = original.clone();
        for (int left = random.nextInt(1, 4); left > 0; left--) {
            int at = random.nextInt(bytes.length);
            switch (random.nextInt(4)) {
                case 0 -> bytes[at] = (byte) random.nextInt(256);
                case 1 -> bytes[at] = bytes[random.nextInt(bytes.length)];
                case 2 -> bytes[at] = (byte) alphabet.charAt(random.nextInt(alphabet.length()));
                default -> bytes = Arrays.copyOf(bytes, at + 1);
            }
        }
        return Bytes.of(bytes);
    }

    public static Bytes utf8(String text) {
        return Bytes.of(text.getBytes(UTF_8));
    }

    public static JsonValue parse(String text) {
        return JsonParser.parse(utf8(text));
    }

    public static String text(JsonValue value) {
        return new String(JsonWriter.compact(value).toArray(), UTF_8);
    }

    private IntStream entries(int depth) {
        return IntStream.range(0, random.nextInt(depth == 1 && random.nextInt(4) == 0 ? 150 : 6));
    }
}
