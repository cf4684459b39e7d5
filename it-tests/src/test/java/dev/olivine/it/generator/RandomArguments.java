package dev.olivine.it.generator;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Seeded arguments that families share. Keys are few, so that commands meet. Deadlines are long
 * past or hours away, so that no reply depends on which server was asked first.
 */
public final class RandomArguments {
    private static final List<String> JUNK =
            List.of(
                    "",
                    "junk",
                    "0",
                    "-1",
                    "1.5",
                    " 1",
                    "+1",
                    "01",
                    "-0",
                    "a\r\nb",
                    "9223372036854775807",
                    "9223372036854775808",
                    "-9223372036854775808");

    private final Random random;
    private int relativeDeadlines;

    public RandomArguments(long seed) {
        random = new Random(seed);
    }

    public int below(int bound) {
        return random.nextInt(bound);
    }

    public <T> T pick(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    String oneOf(String... choices) {
        return pick(List.of(choices));
    }

    String key() {
        return oneOf("a", "b", "ab", "a:1", "B", "[a]", "", "\0\377\r\n");
    }

    String value() {
        return switch (below(4)) {
            case 0 -> integer();
            case 1 -> "abc".repeat(below(60));
            default -> oneOf("", "x", "y", "cab", "a\0b\377", "3.5", "007");
        };
    }

    String integer() {
        return below(8) == 0
                ? oneOf("9223372036854775807", "-9223372036854775808", "4294967296")
                : Integer.toString(below(25) - 12);
    }

    String database() {
        return oneOf("0", "0", "0", "1", "1", "15", "16");
    }

    /** No two are the same, or GT and LT would be decided by the clock. */
    long secondsFromNow() {
        relativeDeadlines++;
        return 3600L * (1 + relativeDeadlines * 7919L % 100_003);
    }

    long unixSeconds() {
        return below(8) == 0 ? 1000 : futureUnixSeconds();
    }

    private long futureUnixSeconds() {
        return 4_200_000_000L + 3600L * below(4);
    }

    /**
     * One of EX, PX, EXAT and PXAT with a time to come. Valkey's MSETEX stores keys whose time is
     * past, and DBSIZE counts them until they happen to be pruned.
     */
    List<?> deadlineOption() {
        return switch (below(4)) {
            case 0 -> List.of("EX", secondsFromNow());
            case 1 -> List.of("PX", secondsFromNow() * 1000);
            case 2 -> List.of("EXAT", futureUnixSeconds());
            default -> List.of("PXAT", futureUnixSeconds() * 1000 + below(1000));
        };
    }

    /** Joins {@code min} to {@code max} draws, each a word or a list of words. */
    List<String> repeat(int min, int max, Supplier<?> part) {
        return Step.of(Stream.generate(part).limit(min + below(max - min + 1)).toArray()).words();
    }

    /** A step like {@link Step#of}, but now and then with a word missing, added or spoiled. */
    Step command(Object... parts) {
        List<String> words = new ArrayList<>(Step.of(parts).words());
        int arguments = words.size() - 1;
        int fault = below(30);
        if (fault == 0) {
            words.add(pick(JUNK));
        } else if (fault == 1 && arguments > 0) {
            words.removeLast();
        } else if (fault <= 3 && arguments > 0) {
            words.set(1 + below(arguments), pick(JUNK));
        } else if (fault == 4) {
            words.replaceAll(word -> word.toLowerCase(Locale.ROOT));
        }
        return Step.of(words);
    }
}
