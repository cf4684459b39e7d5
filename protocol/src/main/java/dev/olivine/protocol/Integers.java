package dev.olivine.protocol;

/** Parses and prints longs in Redis's strict form: no plus sign, spaces, leading zeros or "-0". */
public final class Integers {
    /** The length of {@code Long.MIN_VALUE} in decimal. */
    public static final int MAX_LENGTH = 20;

    private static final int MAX_DIGITS = 19;

    private Integers() {}

    /**
     * Reads a whole range as an integer.
     *
     * @throws NumberFormatException if it is spelled another way or does not fit
     */
    public static long parse(byte[] text, int offset, int length) {
        if (length == 1 && text[offset] == '0') {
            return 0;
        }
        int end = offset + length;
        boolean negative = length > 0 && text[offset] == '-';
        int at = negative ? offset + 1 : offset;
        if (at == end || text[at] == '0') {
            throw new NumberFormatException();
        }
        // Accumulate as a negative number, because Long.MIN_VALUE has no positive counterpart.
        long sum = 0;
        for (; at < end; at++) {
            int digit = text[at] - '0';
            if (digit < 0
                    || digit > 9
                    || sum < Long.MIN_VALUE / 10
                    || sum * 10 < Long.MIN_VALUE + digit) {
                throw new NumberFormatException();
            }
            sum = sum * 10 - digit;
        }
        if (!negative && sum == Long.MIN_VALUE) {
            throw new NumberFormatException();
        }
        return negative ? sum : -sum;
    }

    /** Returns the number of bytes that {@link #write} takes for a value. */
    public static int length(long value) {
        long negated = value < 0 ? value : -value;
        int digits = 1;
        for (long bound = -10; negated <= bound && digits < MAX_DIGITS; bound *= 10) {
            digits++;
        }
        return value < 0 ? digits + 1 : digits;
    }

    /** Writes a value at an offset, and returns the offset after it. */
    public static int write(long value, byte[] target, int offset) {
        int end = offset + length(value);
        int at = end;
        long negated = value < 0 ? value : -value;
        while (negated <= -100) {
            int pair = (int) -(negated % 100);
            negated /= 100;
            target[--at] = (byte) ('0' + pair % 10);
            target[--at] = (byte) ('0' + pair / 10);
        }
        int rest = (int) -negated;
        target[--at] = (byte) ('0' + rest % 10);
        if (rest >= 10) {
            target[--at] = (byte) ('0' + rest / 10);
        }
        if (value < 0) {
            target[offset] = '-';
        }
        return end;
    }

    public static byte[] toBytes(long value) {
        byte[] text = new byte[length(value)];
        write(value, text, 0);
        return text;
    }
}
