package dev.olivine.persistence.log;

/** Writes the fixed-width hexadecimal numbers of the log's annotations, with no allocation. */
public final class HexDigits {
    /**
     * A table has no branch to mispredict, and a client that does not pipeline needs a line each
     * time.
     */
    private static final String DIGITS = "0123456789abcdef";

    private HexDigits() {}

    public static void write(long value, int digits, byte[] target, int at) {
        for (int i = 0; i < digits; i++) {
            target[at + i] = (byte) DIGITS.charAt((int) (value >>> (4 * (digits - 1 - i))) & 0xF);
        }
    }
}
