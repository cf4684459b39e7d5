package dev.olivine.storage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The body of a small collection: a count of two bytes, then each string after its length. A length
 * takes one byte below 255, and otherwise that byte and two more. A stored pack never changes.
 */
record Pack(Bytes bytes) {
    /** Every change copies the pack, so no setting can raise this. */
    static final int MAX_BYTES = 60_000;

    static final Pack EMPTY = new Pack(Bytes.of(new byte[2]));

    private static final int MIN_ROOM = 256;
    private static final int FIRST = 2;
    private static final int LONG_LENGTH = 0xFF;

    static int sizeOf(Bytes string) {
        return (string.length() < LONG_LENGTH ? 1 : 3) + Math.min(string.length(), MAX_BYTES);
    }

    int count() {
        return twoBytesAt(0);
    }

    Bytes get(int index) {
        return stringAt(skip(FIRST, index));
    }

    List<Bytes> toList() {
        List<Bytes> strings = new ArrayList<>(count());
        for (int at = FIRST; at < bytes.length(); at = skip(at, 1)) {
            strings.add(stringAt(at));
        }
        return strings;
    }

    /** The index of a string among every {@code stride}th, or -1. */
    int indexOf(Bytes wanted, int stride) {
        for (int index = 0, at = FIRST; at < bytes.length(); index += stride) {
            if (wanted.matches(bytes.array(), bytes.offset() + startAt(at), lengthAt(at))) {
                return index;
            }
            at = skip(at, stride);
        }
        return -1;
    }

    /**
     * This pack with some strings from an index on taken out, and others put in their place.
     *
     * @param margin how many bytes its new array has before it
     */
    Pack splice(int index, int removed, Bytes[] added, int margin) {
        int from = index == count() ? bytes.length() : skip(FIRST, index);
        int to = skip(from, removed);
        int length = bytes.length() - (to - from);
        for (Bytes string : added) {
            length += sizeOf(string);
        }
        byte[] result = new byte[margin + length];
        bytes.slice(0, from).copyTo(result, margin);
        putTwoBytes(result, margin, count() - removed + added.length);
        bytes.slice(to, bytes.length()).copyTo(result, put(added, result, margin + from));
        return new Pack(new Bytes(result, margin, length));
    }

    /**
     * This pack with strings after its last, in any room that its array has left. Only for a pack
     * that starts its array, is stored nowhere, and is not used again.
     */
    Pack extend(Bytes[] added) {
        int length = bytes.length();
        for (Bytes string : added) {
            length += sizeOf(string);
        }
        byte[] array = bytes.array();
        if (length > array.length) {
            array = Arrays.copyOf(array, Math.max(2 * length, MIN_ROOM));
        }
        putTwoBytes(array, 0, count() + added.length);
        return new Pack(new Bytes(array, 0, put(added, array, bytes.length())));
    }

    /** Returns where they end. */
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

    private int skip(int from, int strings) {
        int at = from;
        for (int i = 0; i < strings; i++) {
            at = startAt(at) + lengthAt(at);
        }
        return at;
    }

    private Bytes stringAt(int at) {
        return new Bytes(bytes.array(), bytes.offset() + startAt(at), lengthAt(at));
    }

    private int startAt(int at) {
        return at + (bytes.at(at) < LONG_LENGTH ? 1 : 3);
    }

    private int lengthAt(int at) {
        return bytes.at(at) < LONG_LENGTH ? bytes.at(at) : twoBytesAt(at + 1);
    }

    private int twoBytesAt(int at) {
        return bytes.at(at) << 8 | bytes.at(at + 1);
    }

    private static void putTwoBytes(byte[] target, int at, int value) {
        target[at] = (byte) (value >>> 8);
        target[at + 1] = (byte) value;
    }
}
