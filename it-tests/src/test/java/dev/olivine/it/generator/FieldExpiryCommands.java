package dev.olivine.it.generator;

import java.util.List;
import java.util.stream.IntStream;

final class FieldExpiryCommands implements Family {
    @Override
    public Step next(Dice dice) {
        String key = HashCommands.key(dice);
        List<String> conditions =
                dice.repeat(0, dice.below(3), () -> dice.oneOf("NX", "XX", "GT", "LT"));
        List<String> fields = counted(dice.repeat(1, 4, () -> Members.name(dice)), 1);
        return switch (dice.below(12)) {
            case 0 -> dice.command("HEXPIRE", key, dice.secondsFromNow(), conditions, fields);
            case 1 ->
                    dice.command("HPEXPIRE", key, dice.secondsFromNow() * 1000, conditions, fields);
            case 2 -> dice.command("HEXPIREAT", key, dice.unixSeconds(), conditions, fields);
            case 3 ->
                    dice.command("HPEXPIREAT", key, dice.unixSeconds() * 1000, conditions, fields);
            case 4 -> eachTimed(dice.command(dice.oneOf("HTTL", "HEXPIRETIME"), key, fields), 1000);
            case 5 -> eachTimed(dice.command(dice.oneOf("HPTTL", "HPEXPIRETIME"), key, fields), 1);
            case 6 -> dice.command("HPERSIST", key, fields);
            case 7 -> dice.command("HGETDEL", key, fields);
            case 8 ->
                    dice.command(
                            "HGETEX",
                            key,
                            dice.repeat(0, 2, () -> option(dice, "PERSIST")),
                            fields);
            default ->
                    dice.command(
                            "HSETEX",
                            key,
                            dice.repeat(
                                    0,
                                    dice.below(4),
                                    () -> option(dice, "KEEPTTL", "NX", "XX", "FNX", "FXX")),
                            counted(dice.repeat(1, 3, () -> HashCommands.pair(dice)), 2));
        };
    }

    private static List<String> counted(List<String> words, int wordsPerField) {
        return Step.of("FIELDS", words.size() / wordsPerField, words).words();
    }

    private static Object option(Dice dice, String... flags) {
        return switch (dice.below(10)) {
            case 0 -> dice.pick(List.of(List.of("EX", 0), List.of("PXAT", 1000), List.of("GET")));
            case 1, 2, 3, 4 -> dice.deadlineOption();
            default -> dice.oneOf(flags);
        };
    }

    private static Step eachTimed(Step step, int unitMillis) {
        Step one = step.timed(unitMillis);
        return new Step(
                step.words(),
                (a, b) ->
                        !a.items().isEmpty()
                                && a.items().size() == b.items().size()
                                && IntStream.range(0, a.items().size())
                                        .allMatch(i -> one.agree(a.item(i), b.item(i))));
    }
}
