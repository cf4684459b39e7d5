package dev.olivine.storage.compact;

import dev.olivine.storage.Element;

/**
 * Encodes a field's value, a list's element or a score in the bytes that it needs. The first byte
 * is a tag:
 *
 * <pre>
 * 00-4E  a string of that length
 * 4F     a string, after two bytes of length
 * 50-57  an integer of one to eight bytes
 * 58     a double
 * 59-5E  a score with one to six decimal places; the integer without its point follows
 * 5F     a field's deadline in eight bytes; its value follows
 * 60-7F  the upper five bits of an integer below 8192; one byte follows
 * 80-FF  an integer below 128
 * </pre>
 */
final class TaggedValue {
    static final byte DEADLINE = 0x5F;
    static final int DEADLINE_BYTES = 1 + Long.BYTES;

    private static final int LONG_STRING = 0x4F;
    private static final int INTEGER = 0x50;
    private static final int DOUBLE = 0x58;
    private static final int SHORT_INTEGER = 0x60;
    private static final int TINY_INTEGER = 0x80;
    private static final int TINY_LIMIT = 128;
    private static final int SHORT_LIMIT = 8192;

    private static final int MAX_PLACES = 6;
    private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

    /** Below this, a score without its point is an integer that a double holds exactly. */
    private static final double DECIMAL_LIMIT = 1e9;

    /** The size of a value by its tag, or 0 if the tag alone does not give it. */
    private static final byte[] SIZES = sizesByTag();

    private TaggedValue() {}

    static int sizeOf(Element string) {
        return string.isInteger()
                ? sizeOfInteger(string.integer())
                : (string.length() < LONG_STRING ? 1 : 3) + string.length();
    }

    static int sizeOfScore(double score) {
        if (isWhole(score)) {
            return sizeOfInteger((long) score);
        }
        int places = decimalPlaces(score);
        return 1 + (places == 0 ? Double.BYTES : sizeOfInteger(withoutPoint(score, places)));
    }

    /** Writes a string, and returns the offset after it. */
    static int write(byte[] array, int at, Element string) {
        if (string.isInteger()) {
            return writeInteger(array, at, string.integer());
        }
        int length = string.length();
        int text = at + 1;
        array[at] = (byte) Math.min(length, LONG_STRING);
        if (length >= LONG_STRING) {
            LittleEndian.putTwoBytes(array, text, length);
            text += 2;
        }
        System.arraycopy(string.array(), string.offset(), array, text, length);
        return text + length;
    }

    /** Writes a score. Minus zero loses its sign. */
    static void writeScore(byte[] array, int at, double score) {
        if (isWhole(score)) {
            writeInteger(array, at, (long) score);
            return;
        }
        int places = decimalPlaces(score);
        array[at] = (byte) (DOUBLE + places);
        if (places == 0) {
            LittleEndian.put(array, at + 1, Double.doubleToRawLongBits(score), Double.BYTES);
        } else {
            writeInteger(array, at + 1, withoutPoint(score, places));
        }
    }

    /** Shows a string in a view, and returns the offset after it. */
    static int read(byte[] array, int at, Element string) {
        int tag = array[at] & 0xFF;
        if (tag < LONG_STRING) {
            string.set(array, at + 1, tag);
            return at + 1 + tag;
        } else if (tag == LONG_STRING) {
            string.set(array, at + 3, LittleEndian.twoBytes(array, at + 1));
            return at + 3 + string.length();
        }
        string.set(readInteger(array, at));
        return at + SIZES[tag];
    }

    static double readScore(byte[] array, int at) {
        int tag = array[at] & 0xFF;
        if (tag < DOUBLE || tag >= SHORT_INTEGER) {
            return (double) readInteger(array, at);
        }
        return tag == DOUBLE
                ? Double.longBitsToDouble(LittleEndian.word(array, at + 1))
                : readInteger(array, at + 1) / POWERS_OF_TEN[tag - DOUBLE];
    }

    /** Returns the offset after a string or a score, and after any deadline that precedes it. */
    static int after(byte[] array, int at) {
        int size = SIZES[array[at] & 0xFF];
        return size > 0 ? at + size : afterCompound(array, at);
    }

    private static int afterCompound(byte[] array, int at) {
        if (array[at] == LONG_STRING) {
            return at + 3 + LittleEndian.twoBytes(array, at + 1);
        }
        return after(array, at + (array[at] == DEADLINE ? DEADLINE_BYTES : 1));
    }

    private static byte[] sizesByTag() {
        byte[] sizes = new byte[1 << Byte.SIZE];
        for (int tag = 0; tag < sizes.length; tag++) {
            if (tag < LONG_STRING) {
                sizes[tag] = (byte) (1 + tag);
            } else if (tag >= INTEGER && tag < DOUBLE) {
                sizes[tag] = (byte) (2 + tag - INTEGER);
            } else if (tag >= SHORT_INTEGER) {
                sizes[tag] = (byte) (tag < TINY_INTEGER ? 2 : 1);
            }
        }
        sizes[DOUBLE] = 1 + Double.BYTES;
        return sizes;
    }

    private static int sizeOfInteger(long value) {
        if (value >= 0 && value < SHORT_LIMIT) {
            return value < TINY_LIMIT ? 1 : 2;
        }
        return 1 + LittleEndian.widthOf(value);
    }

    private static int writeInteger(byte[] array, int at, long value) {
        if (value < 0 || value >= SHORT_LIMIT) {
            int width = LittleEndian.widthOf(value);
            array[at] = (byte) (INTEGER + width - 1);
            return LittleEndian.put(array, at + 1, value, width);
        } else if (value < TINY_LIMIT) {
            array[at] = (byte) (TINY_INTEGER + value);
            return at + 1;
        }
        array[at] = (byte) (SHORT_INTEGER + (value >> Byte.SIZE));
        array[at + 1] = (byte) value;
        return at + 2;
    }

    private static long readInteger(byte[] array, int at) {
        int tag = array[at] & 0xFF;
        if (tag < SHORT_INTEGER) {
            return LittleEndian.signed(array, at + 1, tag - INTEGER + 1);
        }
        return tag >= TINY_INTEGER
                ? tag - TINY_INTEGER
                : (tag - SHORT_INTEGER) << Byte.SIZE | (array[at + 1] & 0xFF);
    }

    private static boolean isWhole(double score) {
        return (double) (long) score == score;
    }

    /** Returns the fewest decimal places that give a fraction back exactly, or 0 if six do not. */
    private static int decimalPlaces(double fraction) {
        long digits = withoutPoint(fraction, MAX_PLACES);
        if (Math.abs(fraction) >= DECIMAL_LIMIT || digits / POWERS_OF_TEN[MAX_PLACES] != fraction) {
            return 0;
        }
        int places = MAX_PLACES;
        for (; digits % 10 == 0; digits /= 10) {
            places--;
        }
        return places;
    }

    private static long withoutPoint(double score, int places) {
        return (long) Math.rint(score * POWERS_OF_TEN[places]);
    }
}
