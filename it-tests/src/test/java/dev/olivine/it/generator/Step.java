package dev.olivine.it.generator;

import static java.util.stream.Collectors.joining;

import dev.olivine.it.harness.ParsedReply;

import java.util.List;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/** A command, and how closely two servers' replies to it must agree unless they are equal. */
public record Step(List<String> words, BiPredicate<ParsedReply, ParsedReply> tolerance) {
    /** Covers the time between sending a command to one server and to the other. */
    public static final long CLOCK_SLACK_MILLIS = 60_000;

    /** A step whose replies must be the same bytes. A list among the parts is spliced in. */
    static Step of(Object... parts) {
        List<String> words =
                Stream.of(parts)
                        .<Object>flatMap(
                                part ->
                                        part instanceof List<?> list
                                                ? list.stream()
                                                : Stream.of(part))
                        .map(Object::toString)
                        .toList();
        return new Step(words, (_, _) -> false);
    }

    Step inAnyOrder() {
        return new Step(words, (a, b) -> !a.items().isEmpty() && sorted(a).equals(sorted(b)));
    }

    /** For a positive number that depends on the clock, in units of this many milliseconds. */
    Step timed(int unitMillis) {
        return new Step(
                words,
                (a, b) ->
                        a.type() == ':'
                                && a.number() > 0
                                && b.number() > 0
                                && Math.abs(a.number() - b.number())
                                        <= CLOCK_SLACK_MILLIS / unitMillis);
    }

    /** For a successful reply that only has to be of the same type. */
    Step anyValue() {
        return new Step(words, (a, _) -> !a.isError());
    }

    public boolean agree(ParsedReply a, ParsedReply b) {
        return a.equals(b)
                || (a.type() == b.type() && a.isNull() == b.isNull() && tolerance.test(a, b));
    }

    @Override
    public String toString() {
        return words.stream().map(word -> "'" + word + "'").collect(joining(" "));
    }

    private static List<String> sorted(ParsedReply reply) {
        return reply.items().stream().map(ParsedReply::toString).sorted().toList();
    }
}
