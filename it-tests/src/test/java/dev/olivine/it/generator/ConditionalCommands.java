package dev.olivine.it.generator;

import dev.olivine.it.harness.Peer;

import java.util.List;

/** What Redis 8 has and Valkey lacks: IFNE, IFDEQ, IFDNE, DIGEST and DELEX. */
final class ConditionalCommands implements Family {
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
    public Step next(Dice dice) {
        String key = dice.key();
        String value = dice.pick(VALUES);
        return switch (dice.below(8)) {
            case 0 -> Step.of("SET", key, "0123456789".repeat(dice.below(300)));
            case 1 -> dice.command("DIGEST", key);
            case 2, 3 -> dice.command("DELEX", key, dice.repeat(0, 1, () -> condition(dice)));
            // Never spoiled: given GET and a malformed digest, Redis 8.8 replies twice.
            case 4 -> Step.of("SET", key, value, condition(dice), "GET");
            // One condition, after any NX or XX: the peers disagree on a repeat or the other order.
            default ->
                    dice.command(
                            "SET",
                            key,
                            value,
                            dice.repeat(0, 1, () -> dice.oneOf("NX", "XX", "KEEPTTL")),
                            condition(dice),
                            dice.repeat(0, 1, dice::deadlineOption));
        };
    }

    private static List<String> condition(Dice dice) {
        return dice.below(2) == 0
                ? List.of(dice.oneOf("IFEQ", "IFNE"), dice.pick(VALUES))
                : List.of(dice.oneOf("IFDEQ", "IFDNE"), dice.pick(DIGESTS));
    }
}
