package dev.olivine.it.generator;

import static dev.olivine.it.generator.StreamGenerator.maybe;

import dev.olivine.it.harness.Peer;

import java.util.List;
import java.util.function.Supplier;

/** Redis 8's INCREX and AGGREGATE COUNT. Every decimal is exact in binary too. */
final class CountingGenerator implements CommandGenerator {
    @Override
    public Peer peer() {
        return Peer.REDIS;
    }

    @Override
    public Step next(RandomArguments random) {
        String set = random.oneOf("votes:a", "votes:b");
        List<?> count =
                Step.of(
                                2,
                                "votes:a",
                                "votes:b",
                                maybe(random, "WEIGHTS", 2, "-0.5"),
                                "AGGREGATE",
                                "COUNT")
                        .words();
        return switch (random.below(8)) {
            case 0 -> Step.of("ZADD", set, random.below(5), random.below(9));
            case 1 -> random.command(random.oneOf("ZUNION", "ZINTER"), count, "WITHSCORES");
            case 2 ->
                    Step.of(
                            random.oneOf("ZUNIONSTORE", "ZINTERSTORE"),
                            random.oneOf(set, "votes"),
                            count);
            case 3, 4 ->
                    increment(
                            random,
                            "amount",
                            "BYFLOAT",
                            () -> random.oneOf("0", "1", ".5", "-2.25", "10", "x"));
            default -> increment(random, "counter", "BYINT", random::integer);
        };
    }

    private static Step increment(
            RandomArguments random, String key, String by, Supplier<String> number) {
        return Step.of(
                "INCREX",
                key,
                by,
                number.get(),
                maybe(random, "LBOUND", number.get()),
                maybe(random, "UBOUND", number.get()),
                maybe(random, "SATURATE"),
                random.pick(
                        List.of(
                                List.of(),
                                List.of("PERSIST"),
                                List.of("PXAT", 1),
                                random.deadlineOption())),
                maybe(random, "ENX"));
    }
}
