package dev.olivine.storage;

import java.util.Arrays;

/**
 * A string in a collection, as a range of an array or as the integer that it spells.
 *
 * <p>Compact collections store integers in binary. This view lets one pass from collection to
 * collection, or into a reply, without being printed and parsed on the way. A cursor sets the same
 * view to one string after another, so use {@link #copy} to keep one.
 */
public final class Element {
    /** The length of {@code Long.MIN_VALUE} in decimal. */
    private static final int MAX_INTEGER_LENGTH = 20;

    private static final int NO_BYTES = -1;

    private byte[] array = Bytes.EMPTY.array();
    private int offset;
    private int length;
    private long integer;

    /** Whether {@link #isInteger} is known. Most strings are never asked. */
    private boolean parsed;

    private boolean isInteger;

    public static Element of(Bytes bytes) {
        Element element = new Element();
        element.set(bytes);
        return element;
    }

    public static Element of(long integer) {
        Element element = new Element();
        element.set(integer);
        return element;
    }

    public void set(Bytes bytes) {
        set(bytes.array(), bytes.offset(), bytes.length());
    }

    @SuppressWarnings("ReferenceEquality")
    public void set(byte[] array, int offset, int length) {
        // A walk mostly stays in one array, and storing a reference costs a collector's barrier.
        if (this.array != array) {
            this.array = array;
        }
        this.offset = offset;
        this.length = length;
        parsed = false;
    }

    public void set(long integer) {
        this.integer = integer;
        length = NO_BYTES;
        parsed = true;
        isInteger = true;
    }

    /** Returns whether {@link #array}, {@link #offset} and {@link #length} show the string. */
    public boolean hasBytes() {
        return length != NO_BYTES;
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    /** Returns whether the string is exactly what some 64-bit integer prints as. */
    public boolean isInteger() {
        if (!parsed) {
            isInteger = length > 0 && array[offset] <= '9' && parse();
            parsed = true;
        }
        return isInteger;
    }

    /** Returns the number, once {@link #isInteger} has said that there is one. */
    public long integer() {
        return integer;
    }

    /** Returns the string's length, or for an integer without bytes, the most that it could be. */
    public int maxLength() {
        return hasBytes() ? length : MAX_INTEGER_LENGTH;
    }

    public boolean isLongerThan(long limit) {
        return maxLength() > limit && bytes().length() > limit;
    }

    /**
     * Returns the string. It stays valid when this view is set again, but not its array's edits.
     */
    public Bytes bytes() {
        return hasBytes() ? new Bytes(array, offset, length) : digits();
    }

    /** Returns the string in an array of its own. */
    public Bytes copy() {
        return hasBytes() ? Bytes.of(Arrays.copyOfRange(array, offset, offset + length)) : digits();
    }

    /** Returns whether both are the same string, in whichever form. */
    public boolean matches(Element other) {
        if (!hasBytes() || !other.hasBytes()) {
            return isInteger() && other.isInteger() && integer == other.integer;
        }
        return matches(other.array, other.offset, other.length);
    }

    /** Returns whether an element that {@link #hasBytes} has these. */
    public boolean matches(byte[] other, int from, int count) {
        // Names of one length tend to differ at the end.
        return length == count
                && (count == 0 || array[offset + count - 1] == other[from + count - 1])
                && Bytes.areEqual(array, offset, other, from, count);
    }

    @Override
    public String toString() {
        return bytes().toString();
    }

    private boolean parse() {
        boolean negative = array[offset] == '-';
        int at = negative ? offset + 1 : offset;
        int end = offset + length;
        if (at == end || end - at >= MAX_INTEGER_LENGTH || (array[at] == '0' && length > 1)) {
            return false;
        }
        long magnitude = 0;
        for (; at < end; at++) {
            int digit = array[at] - '0';
            if (digit < 0 || digit > 9) {
                return false;
            }
            magnitude = magnitude * 10 + digit;
        }
        // Nineteen digits fit an unsigned long, so a number that is too large has the wrong sign.
        integer = negative ? -magnitude : magnitude;
        return (integer < 0) == negative;
    }

    private Bytes digits() {
        byte[] text = new byte[MAX_INTEGER_LENGTH];
        int at = text.length;
        long rest = integer;
        do {
            text[--at] = (byte) ('0' + Math.abs(rest % 10));
            rest /= 10;
        } while (rest != 0);
        if (integer < 0) {
            text[--at] = '-';
        }
        return new Bytes(text, at, text.length - at);
    }
}
