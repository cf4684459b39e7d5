package dev.olivine.it.generator;

import java.util.List;
import java.util.stream.IntStream;

/** The arguments that the families of sorted sets share. */
final class Rankings {
    static final String LONG_MEMBER = "too long to pack ".repeat(4);

    private Rankings() {}

    /** The keys that all families share are seldom sorted sets for long. */
    static String key(RandomArguments random) {
        return random.below(4) == 0 ? random.key() : random.oneOf("rank:1", "rank:2", "rank:3");
    }

    static String member(RandomArguments random) {
        return switch (random.below(40)) {
            case 0 -> LONG_MEMBER;
            case 1, 2, 3, 4 -> "m" + random.below(300);
            default ->
                    random.oneOf("", "x", "y", "cab", "a\0b\377", "\200", "1", "-3", "007", "m1");
        };
    }

    /** Distinct members, too many to pack. */
    static List<String> crowd(RandomArguments random) {
        int first = random.below(100);
        return IntStream.range(first, first + 129 + random.below(100))
                .mapToObj(i -> "m" + i)
                .toList();
    }

    static String score(RandomArguments random) {
        return switch (random.below(8)) {
            case 0 -> random.oneOf("inf", "+inf", "-inf", "-Infinity", "0", "-0", "-0.0");
            case 1 -> random.oneOf("0.1", "-2.5", "1e-7", "1e21", "1.7e308", "9007199254740993");
            default -> Integer.toString(random.below(13) - 6);
        };
    }

    /** Unlike a crowd's, a single score may be a bad one. */
    static String scoreOrNot(RandomArguments random) {
        return random.below(30) == 0
                ? random.oneOf("nan", "1e999", "3f", "1 ", "0x10")
                : score(random);
    }

    static String rank(RandomArguments random) {
        return random.below(4) == 0 ? Integer.toString(random.below(400) - 200) : random.integer();
    }

    static List<String> perhaps(RandomArguments random, Object... words) {
        return random.below(2) == 0 ? Step.of(words).words() : List.of();
    }
}
