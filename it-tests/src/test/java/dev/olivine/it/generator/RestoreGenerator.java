package dev.olivine.it.generator;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** DUMP is left out, since Olivine encodes a value in the older form that Redis reads too. */
final class RestoreGenerator implements CommandGenerator {
    /** A string, and a list of two, in RDB version 11. */
    private static final List<String> PAYLOADS =
            Stream.of("0001370b00f3b5b2298f4b714e", "0102016101620b005b772d0d289cf3cc")
                    .map(hex -> new String(HexFormat.of().parseHex(hex), ISO_8859_1))
                    .toList();

    @Override
    public Step next(RandomArguments random) {
        List<?> expiry =
                switch (random.below(3)) {
                    case 0 -> List.of(random.oneOf("0", "0", "-1", "x"));
                    case 1 -> List.of(random.secondsFromNow() * 1000);
                    default -> List.of(random.unixSeconds() * 1000, "ABSTTL");
                };
        return Step.of(
                "RESTORE",
                random.key(),
                expiry.getFirst(),
                random.below(8) == 0 ? "junk" : random.pick(PAYLOADS),
                expiry.subList(1, expiry.size()),
                random.repeat(
                        0,
                        2,
                        () ->
                                random.below(3) > 0
                                        ? "REPLACE"
                                        : List.of(
                                                random.oneOf("IDLETIME", "FREQ"),
                                                random.oneOf("7", "300", "-1"))));
    }
}
