package dev.olivine.storage.table;

import dev.olivine.storage.Bytes;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A small collection in one array, like Redis's listpack: a count of two bytes, a flag of one, and
 * then each string after its length. A length below 255 takes one byte, and any other takes that
 * byte and two more. Once stored, the array never changes: an edit makes a new one.
 *
 * <p>A string's <em>place</em> is the offset of its length. Finding the place for an index means
 * walking the strings before it.
 */
public record CompactCollection(Bytes bytes) {
    /** Every edit copies the whole array, so no setting can raise this limit. */
    public static final int MAX_BYTES = 60_000;

    /** The place of the first string. */
    public static final int FIRST = 3;

    public static final CompactCollection EMPTY = new CompactCollection(Bytes.of(new byte[FIRST]));

    private static final Bytes[] NOTHING = {};
    private static final int MIN_CAPACITY = 256;
    private static final int MARK_AT = 2;
    private static final int LONG_LENGTH = 0xFF;

    public static int sizeOf(Bytes string) {
        return (string.length() < LONG_LENGTH ? 1 : 3) + Math.min(string.length(), MAX_BYTES);
    }

    public int count() {
        return twoBytesAt(0);
    }

    /** Returns the place after the last string. */
    public int end() {
        return bytes.length();
    }

    /**
     * Returns the flag, which survives every edit. A set uses it to record a member that is no
     * integer.
     */
    public boolean isMarked() {
        return bytes.at(MARK_AT) != 0;
    }

    public CompactCollection marked() {
        byte[] copy = bytes.toArray();
        copy[MARK_AT] = 1;
        return new CompactCollection(Bytes.of(copy));
    }

    public int placeOf(int index) {
        return index == count() ? end() : skip(FIRST, index);
    }

    /** Returns the place that is so many strings further on. */
    public int skip(int place, int strings) {
        int at = place;
        for (int i = 0; i < strings; i++) {
            at = after(at);
        }
        return at;
    }

    /** Returns the place of the next string. */
    public int after(int place) {
        int length = bytes.at(place);
        return length < LONG_LENGTH ? place + 1 + length : place + 3 + twoBytesAt(place + 1);
    }

    public Bytes stringAt(int place) {
        int start = place + (bytes.at(place) < LONG_LENGTH ? 1 : 3);
        return new Bytes(bytes.array(), bytes.offset() + start, after(place) - start);
    }

    /** Returns the strings from one index up to but not including another. */
    public List<Bytes> toList(int from, int to) {
        List<Bytes> strings = new ArrayList<>(to - from);
        for (int at = placeOf(from); strings.size() < to - from; at = after(at)) {
            strings.add(stringAt(at));
        }
        return strings;
    }

    public List<Bytes> toList() {
        return toList(0, count());
    }

    /**
     * Returns the place of a string, or -1. With {@code paired}, only the first of each pair is
     * compared.
     */
    public int find(Bytes wanted, boolean paired) {
        int size = sizeOf(wanted);
        // Names tend to differ at the end. An empty one ends with its length.
        int last = wanted.length() == 0 ? 0 : wanted.at(wanted.length() - 1);
        for (int at = FIRST; at < end(); ) {
            int next = after(at);
            if (next - at == size && bytes.at(next - 1) == last && wanted.equals(stringAt(at))) {
                return at;
            }
            at = paired ? after(next) : next;
        }
        return -1;
    }

    /**
     * Returns a copy in which some strings from a place on are replaced by others.
     *
     * @param margin how many bytes the new array leaves free at its start, for an entry's header
     *     and key
     */
    public CompactCollection splice(int place, int removed, Bytes[] added, int margin) {
        int to = skip(place, removed);
        int length = bytes.length() - (to - place);
        for (Bytes string : added) {
            length += sizeOf(string);
        }
        byte[] result = new byte[margin + length];
        bytes.slice(0, place).copyTo(result, margin);
        putTwoBytes(result, margin, count() - removed + added.length);
        bytes.slice(to, bytes.length()).copyTo(result, put(added, result, margin + place));
        return new CompactCollection(new Bytes(result, margin, length));
    }

    public CompactCollection without(int place, int removed) {
        return splice(place, removed, NOTHING, 0);
    }

    /** Returns a copy whose array leaves {@code margin} bytes free at its start. */
    public CompactCollection withMargin(int margin) {
        return splice(FIRST, 0, NOTHING, margin);
    }

    /**
     * Appends strings, in place if the array has space. This collection must start its array, must
     * not be stored in a table, and must not be used again.
     */
    public CompactCollection extend(Bytes[] added) {
        int length = bytes.length();
        for (Bytes string : added) {
            length += sizeOf(string);
        }
        byte[] array = bytes.array();
        if (length > array.length) {
            array = Arrays.copyOf(array, Math.max(2 * length, MIN_CAPACITY));
        }
        putTwoBytes(array, 0, count() + added.length);
        return new CompactCollection(new Bytes(array, 0, put(added, array, bytes.length())));
    }

    /** Writes strings into an array, and returns the offset after them. */
    private static int put(Bytes[] strings, byte[] target, int from) {
        int at = from;
        for (Bytes string : strings) {
            target[at++] = (byte) Math.min(string.length(), LONG_LENGTH);
            if (string.length() >= LONG_LENGTH) {
                putTwoBytes(target, at, string.length());
                at += 2;
            }
            string.copyTo(target, at);
            at += string.length();
        }
        return at;
    }

    private int twoBytesAt(int at) {
        return bytes.at(at) << 8 | bytes.at(at + 1);
    }

    private static void putTwoBytes(byte[] target, int at, int value) {
        target[at] = (byte) (value >>> 8);
        target[at + 1] = (byte) value;
    }
}
