package dev.olivine.protocol;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.stream.LongStream;

/** Parses and prints longs in Redis's strict form: no plus sign, spaces, leading zeros or "-0". */
public final class Integers {
    /** The length of {@code Long.MIN_VALUE} in decimal. */
    public static final int MAX_LENGTH = 20;

    /** This many digits always fit an unsigned long. */
    static final int MAX_DIGITS = 19;

    /** The lowest number that has more than eight digits. */
    static final long EIGHT_DIGITS = 100_000_000;

    /** The text of eight zeros. */
    static final long ZEROS = 0x3030_3030_3030_3030L;

    private static final long[] POWERS =
            LongStream.iterate(1, power -> 10 * power).limit(MAX_DIGITS).toArray();
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Integers() {}

    /**
     * Reads a whole range as an integer.
     *
     * @throws NumberFormatException if it is spelled another way or does not fit
     */
    public static long parse(byte[] text, int offset, int length) {
        int end = offset + length;
        if (length > 0 && length <= Long.BYTES && end >= Long.BYTES && text[offset] > '0') {
            return parseShort((long) WORDS.get(text, end - Long.BYTES), length);
        }
        boolean negative = length > 0 && text[offset] == '-';
        int at = negative ? offset + 1 : offset;
        if (at == end || end - at > MAX_DIGITS || (text[at] == '0' && length > 1)) {
            throw new NumberFormatException();
        }
        long magnitude = 0;
        for (; at < end; at++) {
            int digit = text[at] - '0';
            if (digit < 0 || digit > 9) {
                throw new NumberFormatException();
            }
            magnitude = magnitude * 10 + digit;
        }
        long value = negative ? -magnitude : magnitude;
        if ((value < 0) != negative) {
            throw new NumberFormatException();
        }
        return value;
    }

    /** Returns the number of bytes that {@link #write} takes for a value. */
    public static int length(long value) {
        if (value >= 0) {
            return digits(value);
        }
        return value == Long.MIN_VALUE ? MAX_LENGTH : 1 + digits(-value);
    }

    /** Writes a value at an offset, and returns the offset after it. */
    public static int write(long value, byte[] target, int offset) {
        // Most numbers in replies are lengths and counts, and this part is small enough to inline.
        if (value < 0 || value >= 100) {
            return writeAny(value, target, offset);
        }
        int tens = (int) value / 10;
        int last = offset + (tens > 0 ? 1 : 0);
        target[offset] = (byte) ('0' + tens);
        target[last] = (byte) ('0' + value - 10L * tens);
        return last + 1;
    }

    /**
     * As {@link #write}, with no loop, for a target that has {@link #MAX_LENGTH} bytes to spare. It
     * may overwrite any of those.
     */
    public static int writeOver(long value, byte[] target, int offset) {
        if (value < 0 || value >= EIGHT_DIGITS) {
            return write(value, target, offset);
        }
        long digits = eightDigits(value);
        int zeros =
                Math.min(Long.numberOfTrailingZeros(digits - ZEROS) / Byte.SIZE, Long.BYTES - 1);
        WORDS.set(target, offset, digits >>> (Byte.SIZE * zeros));
        return offset + Long.BYTES - zeros;
    }

    public static byte[] toBytes(long value) {
        byte[] text = new byte[length(value)];
        write(value, text, 0);
        return text;
    }

    /** Returns ten to a power below {@link #MAX_DIGITS}. */
    static long powerOfTen(int exponent) {
        return POWERS[exponent];
    }

    /** Fills {@code target[from, to)} with a number that is not negative, after leading zeros. */
    static void writePadded(long number, byte[] target, int from, int to) {
        long rest = number;
        int at = to;
        for (; at - from >= Long.BYTES; at -= Long.BYTES) {
            long upper = rest / EIGHT_DIGITS;
            WORDS.set(target, at - Long.BYTES, eightDigits(rest - upper * EIGHT_DIGITS));
            rest = upper;
        }
        for (long digits = eightDigits(rest); at > from; digits <<= Byte.SIZE) {
            target[--at] = (byte) (digits >>> (Long.SIZE - Byte.SIZE));
        }
    }

    /** Reads the last bytes of a word, by joining its digits in twos, then fours, then eights. */
    private static long parseShort(long word, int length) {
        long digits = (word ^ ZEROS) & (-1L << (Byte.SIZE * (Long.BYTES - length)));
        // A byte above 9 either has its top bit set, or gets it when 0x76 is added.
        if (((digits | (digits + 0x7676_7676_7676_7676L)) & 0x8080_8080_8080_8080L) != 0) {
            throw new NumberFormatException();
        }
        long twos = (digits * 10 + (digits >>> 8)) & 0x00FF_00FF_00FF_00FFL;
        long fours = (twos * 100 + (twos >>> 16)) & 0x0000_FFFF_0000_FFFFL;
        return (fours * 10_000 + (fours >>> 32)) & 0xFFFF_FFFFL;
    }

    /**
     * Writes up to eight digits in two groups, with one byte between them, and zeros first if need
     * be. It may overwrite seven bytes after them.
     */
    static void writeAround(long number, int before, int after, byte[] target, int offset) {
        long digits = eightDigits(number) >>> (Byte.SIZE * (Long.BYTES - before - after));
        WORDS.set(target, offset, digits);
        WORDS.set(target, offset + before + 1, digits >>> (Byte.SIZE * before));
    }

    private static int writeAny(long value, byte[] target, int offset) {
        int end = offset + length(value);
        if (value >= 0) {
            writePadded(value, target, offset, end);
        } else {
            // The last digit is apart, because Long.MIN_VALUE has no positive counterpart.
            target[offset] = '-';
            writePadded(-(value / 10), target, offset + 1, end - 1);
            target[end - 1] = (byte) ('0' - value % 10);
        }
        return end;
    }

    private static int digits(long number) {
        // 1233 / 4096 is just under log10(2), so this is the answer or one less.
        int guess = ((Long.SIZE - Long.numberOfLeadingZeros(number | 1)) * 1233) >>> 12;
        return (number | 1) >= POWERS[guess] ? guess + 1 : guess;
    }

    /**
     * Returns the text of a number below 10^8, first digit in the lowest byte. It is split in two,
     * then four, then eight parts, and one multiplication divides all the parts of a step.
     */
    static long eightDigits(long number) {
        long upper = number / 10_000;
        long fours = upper | (number - upper * 10_000) << 32;
        long hundreds = ((fours * 10_486) >>> 20) & 0x0000_007F_0000_007FL;
        long twos = hundreds | (fours - hundreds * 100) << 16;
        long tens = ((twos * 103) >>> 10) & 0x000F_000F_000F_000FL;
        return (tens | (twos - tens * 10) << 8) + ZEROS;
    }
}
