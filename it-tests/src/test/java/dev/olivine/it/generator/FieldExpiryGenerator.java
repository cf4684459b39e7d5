package dev.olivine.it.generator;

import java.util.List;
import java.util.stream.IntStream;

final class FieldExpiryGenerator implements CommandGenerator {
    @Override
    public Step next(RandomArguments random) {
        String key = HashGenerator.key(random);
        List<String> conditions =
                random.repeat(0, random.below(3), () -> random.oneOf("NX", "XX", "GT", "LT"));
        List<String> fields = counted(random.repeat(1, 4, () -> MemberNames.name(random)), 1);
        return switch (random.below(12)) {
            case 0 -> random.command("HEXPIRE", key, random.secondsFromNow(), conditions, fields);
            case 1 ->
                    random.command(
                            "HPEXPIRE", key, random.secondsFromNow() * 1000, conditions, fields);
            case 2 -> random.command("HEXPIREAT", key, random.unixSeconds(), conditions, fields);
            case 3 ->
                    random.command(
                            "HPEXPIREAT", key, random.unixSeconds() * 1000, conditions, fields);
            case 4 ->
                    eachTimed(
                            random.command(random.oneOf("HTTL", "HEXPIRETIME"), key, fields), 1000);
            case 5 ->
                    eachTimed(
                            random.command(random.oneOf("HPTTL", "HPEXPIRETIME"), key, fields), 1);
            case 6 -> random.command("HPERSIST", key, fields);
            case 7 -> random.command("HGETDEL", key, fields);
            case 8 ->
                    random.command(
                            "HGETEX",
                            key,
                            random.repeat(0, 2, () -> option(random, "PERSIST")),
                            fields);
            default ->
                    random.command(
                            "HSETEX",
                            key,
                            random.repeat(
                                    0,
                                    random.below(4),
                                    () -> option(random, "KEEPTTL", "NX", "XX", "FNX", "FXX")),
                            counted(random.repeat(1, 3, () -> HashGenerator.pair(random)), 2));
        };
    }

    private static List<String> counted(List<String> words, int wordsPerField) {
        return Step.of("FIELDS", words.size() / wordsPerField, words).words();
    }

    private static Object option(RandomArguments random, String... flags) {
        return switch (random.below(10)) {
            case 0 -> random.pick(List.of(List.of("EX", 0), List.of("PXAT", 1000), List.of("GET")));
            case 1, 2, 3, 4 -> random.deadlineOption();
            default -> random.oneOf(flags);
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
