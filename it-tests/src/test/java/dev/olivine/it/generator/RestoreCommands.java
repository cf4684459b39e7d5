package dev.olivine.it.generator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** DUMP is left out, since Olivine encodes a value in the older form that Redis reads too. */
final class RestoreCommands implements Family {
    /** A string, and a list of two, in RDB version 11. */
    private static final List<String> PAYLOADS =
            Stream.of("0001370b00f3b5b2298f4b714e", "0102016101620b005b772d0d289cf3cc")
                    .map(hex -> new String(HexFormat.of().parseHex(hex), ISO_8859_1))
                    .toList();

    @Override
    public Step next(Dice dice) {
        List<?> expiry =
                switch (dice.below(3)) {
                    case 0 -> List.of(dice.oneOf("0", "0", "-1", "x"));
                    case 1 -> List.of(dice.secondsFromNow() * 1000);
                    default -> List.of(dice.unixSeconds() * 1000, "ABSTTL");
                };
        return Step.of(
                "RESTORE",
                dice.key(),
                expiry.getFirst(),
                dice.below(8) == 0 ? "junk" : dice.pick(PAYLOADS),
                expiry.subList(1, expiry.size()),
                dice.repeat(
                        0,
                        2,
                        () ->
                                dice.below(3) > 0
                                        ? "REPLACE"
                                        : List.of(
                                                dice.oneOf("IDLETIME", "FREQ"),
                                                dice.oneOf("7", "300", "-1"))));
    }
}
