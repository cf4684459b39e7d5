package dev.olivine.it.generator;

import java.util.List;
import java.util.stream.IntStream;

/** The arguments that the families of sorted sets share. */
final class Rankings {
    static final String LONG_MEMBER = "too long to pack ".repeat(4);

    private Rankings() {}

    /** The keys that all families share are seldom sorted sets for long. */
    static String key(Dice dice) {
        return dice.below(4) == 0 ? dice.key() : dice.oneOf("rank:1", "rank:2", "rank:3");
    }

    static String member(Dice dice) {
        return switch (dice.below(40)) {
            case 0 -> LONG_MEMBER;
            case 1, 2, 3, 4 -> "m" + dice.below(300);
            default -> dice.oneOf("", "x", "y", "cab", "a\0b\377", "\200", "1", "-3", "007", "m1");
        };
    }

    /** Distinct members, too many to pack. */
    static List<String> crowd(Dice dice) {
        int first = dice.below(100);
        return IntStream.range(first, first + 129 + dice.below(100))
                .mapToObj(i -> "m" + i)
                .toList();
    }

    static String score(Dice dice) {
        return switch (dice.below(8)) {
            case 0 -> dice.oneOf("inf", "+inf", "-inf", "-Infinity", "0", "-0", "-0.0");
            case 1 -> dice.oneOf("0.1", "-2.5", "1e-7", "1e21", "1.7e308", "9007199254740993");
            default -> Integer.toString(dice.below(13) - 6);
        };
    }

    /** Unlike a crowd's, a single score may be a bad one. */
    static String scoreOrNot(Dice dice) {
        return dice.below(30) == 0 ? dice.oneOf("nan", "1e999", "3f", "1 ", "0x10") : score(dice);
    }

    static String rank(Dice dice) {
        return dice.below(4) == 0 ? Integer.toString(dice.below(400) - 200) : dice.integer();
    }

    static List<String> perhaps(Dice dice, Object... words) {
        return dice.below(2) == 0 ? Step.of(words).words() : List.of();
    }
}
