package dev.olivine.server.config.value;

import java.math.BigInteger;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses counts and sizes in Redis's notation. */
final class Quantities {
    private static final Pattern COUNT = Pattern.compile("[0-9]{1,18}");
    private static final Pattern SIZE = Pattern.compile("([0-9]{1,20})([kmg]?)(b?)");

    private Quantities() {}

    static OptionalLong count(String text) {
        return COUNT.matcher(text).matches()
                ? OptionalLong.of(Long.parseLong(text))
                : OptionalLong.empty();
    }

    /**
     * Reads a size in which {@code 1k} is 1000 and {@code 1kb} is 1024, the reverse of HOCON's own
     * units. Sizes are unsigned in Redis, so one of 2^63 or more comes back negative.
     */
    static OptionalLong bytes(String text) {
        Matcher size = SIZE.matcher(text.toLowerCase(Locale.ROOT));
        if (!size.matches()) {
            return OptionalLong.empty();
        }
        int power = size.group(2).isEmpty() ? 0 : "kmg".indexOf(size.group(2)) + 1;
        BigInteger unit = BigInteger.valueOf(size.group(3).isEmpty() ? 1000 : 1024).pow(power);
        BigInteger bytes = new BigInteger(size.group(1)).multiply(unit);
        return bytes.bitLength() > Long.SIZE
                ? OptionalLong.empty()
                : OptionalLong.of(bytes.longValue());
    }
}
