package dev.olivine.it.generator;

import dev.olivine.it.harness.ParsedReply;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** The names in hashes and sets, and how to compare replies whose order or choice is free. */
final class MemberNames {
    /** More than any collection here holds. */
    static final int ALL = 100_000;

    private MemberNames() {}

    /** Mostly few, so that commands meet. The long one makes a collection paged. */
    static String name(RandomArguments random) {
        return switch (random.below(20)) {
            case 0 -> "long".repeat(17);
            case 1 -> random.oneOf("", "\0\377", "007", "-0", "9223372036854775808", "FIELDS");
            case 2, 3, 4, 5 -> random.integer();
            default -> random.oneOf("a", "b", "c", "1", "2");
        };
    }

    /** Names in a number that is near one of the limits of the packed forms. */
    static List<String> many(RandomArguments random, String prefix) {
        return IntStream.range(0, random.pick(List.of(3, 127, 129, 511, 600)))
                .mapToObj(i -> prefix + i)
                .toList();
    }

    /** Often a key that other families give other types, but mostly one of the family's own. */
    static String key(RandomArguments random, String prefix) {
        return random.below(3) == 0 ? random.key() : prefix + random.below(3);
    }

    static String drawCount(RandomArguments random) {
        return random.oneOf(
                "0", "1", "2", "40", "400", "-1", "-5", "-700", "x", "-9223372036854775808");
    }

    /** For a reply of elements that each take so many strings, in any order. */
    static Step inAnyOrder(Step step, int width) {
        return new Step(
                step.words(),
                (a, b) ->
                        !a.items().isEmpty()
                                && shape(a).equals(shape(b))
                                && sorted(a, width).equals(sorted(b, width)));
    }

    /** For random elements: as many as the peer's, each one valid, and distinct unless repeated. */
    static Step drawn(Step step, int width, boolean repeats, Predicate<List<String>> valid) {
        return new Step(
                step.words(),
                (a, b) -> {
                    if (a.type() == '$') {
                        return valid.test(List.of(a.text()));
                    }
                    List<List<String>> elements = elements(a, width);
                    return !elements.isEmpty()
                            && shape(a).equals(shape(b))
                            && elements.stream().allMatch(valid)
                            && (repeats || elements.stream().distinct().count() == elements.size());
                });
    }

    /** HSCAN or SSCAN. With a large count one call covers all, and so can be compared. */
    static Step scan(RandomArguments random, String command, String key) {
        List<String> options =
                random.repeat(
                        0,
                        2,
                        () ->
                                random.below(3) == 0
                                        ? random.oneOf("NOVALUES", "NOVALUES", "NOSCORES", "TYPE")
                                        : List.of("MATCH", random.oneOf("*", "?", "*1*", "[a-c]")));
        if (random.below(3) == 0) {
            return random.command(command, key, 0, options, "COUNT", random.integer()).anyValue();
        }
        int width = command.equals("HSCAN") && !options.contains("NOVALUES") ? 2 : 1;
        return new Step(
                Step.of(command, key, 0, "COUNT", ALL, options).words(),
                (a, b) ->
                        !a.isError()
                                && a.item(0).equals(b.item(0))
                                && sorted(a.item(1), width).equals(sorted(b.item(1), width)));
    }

    private static List<String> sorted(ParsedReply reply, int width) {
        return elements(reply, width).stream().map(Object::toString).sorted().toList();
    }

    /** RESP3 nests the pairs that RESP2 gives in a row. */
    private static List<List<String>> elements(ParsedReply reply, int width) {
        List<String> strings = new ArrayList<>();
        for (ParsedReply item : reply.items()) {
            strings.addAll(item.items().isEmpty() ? List.of(item.text()) : item.texts());
        }
        return IntStream.range(0, strings.size() / width)
                .mapToObj(i -> strings.subList(i * width, (i + 1) * width))
                .toList();
    }

    private static List<String> shape(ParsedReply reply) {
        return reply.items().stream().map(item -> item.type() + "/" + item.items().size()).toList();
    }
}
