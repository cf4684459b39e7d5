package dev.olivine.it.generator;

import dev.olivine.it.harness.Peer;

import java.util.List;

/** What Redis 8 has and Valkey lacks: IFNE, IFDEQ, IFDNE, DIGEST and DELEX. */
final class ConditionalGenerator implements CommandGenerator {
    private static final List<String> VALUES = List.of("hello", "12", "");

    /** The digests of the values, one also in upper case, and one of nothing in use. */
    private static final List<String> DIGESTS =
            List.of(
                    "9555e8555c62dcfd",
                    "9555E8555C62DCFD",
                    "7ecd2e572c949f74",
                    "2d06800538d394c2",
                    "0000000000000000");

    @Override
    public Peer peer() {
        return Peer.REDIS;
    }

    @Override
    public Step next(RandomArguments random) {
        String key = random.key();
        String value = random.pick(VALUES);
        return switch (random.below(8)) {
            case 0 -> Step.of("SET", key, "0123456789".repeat(random.below(300)));
            case 1 -> random.command("DIGEST", key);
            case 2, 3 -> random.command("DELEX", key, random.repeat(0, 1, () -> condition(random)));
            // Never spoiled: given GET and a malformed digest, Redis 8.8 replies twice.
            case 4 -> Step.of("SET", key, value, condition(random), "GET");
            // One condition, after any NX or XX: the peers disagree on a repeat or the other order.
            default ->
                    random.command(
                            "SET",
                            key,
                            value,
                            random.repeat(0, 1, () -> random.oneOf("NX", "XX", "KEEPTTL")),
                            condition(random),
                            random.repeat(0, 1, random::deadlineOption));
        };
    }

    private static List<String> condition(RandomArguments random) {
        return random.below(2) == 0
                ? List.of(random.oneOf("IFEQ", "IFNE"), random.pick(VALUES))
                : List.of(random.oneOf("IFDEQ", "IFDNE"), random.pick(DIGESTS));
    }
}
