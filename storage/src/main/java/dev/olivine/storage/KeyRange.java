package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * The keys from one up to but not including another, in unsigned byte order.
 *
 * @param until null for no end
 */
public record KeyRange(Bytes from, @Nullable Bytes until) {
    public static final KeyRange ALL = new KeyRange(Bytes.EMPTY, null);
    public static final KeyRange NONE = new KeyRange(Bytes.EMPTY, Bytes.EMPTY);

    public static KeyRange atLeast(Bytes key) {
        return new KeyRange(key, null);
    }

    public static KeyRange above(Bytes key) {
        return atLeast(successor(key));
    }

    public static KeyRange below(Bytes key) {
        return new KeyRange(Bytes.EMPTY, key);
    }

    public static KeyRange atMost(Bytes key) {
        return below(successor(key));
    }

    public static KeyRange startingWith(Bytes prefix) {
        int length = prefix.length();
        while (length > 0 && prefix.at(length - 1) == 0xFF) {
            length--;
        }
        if (length == 0) {
            return atLeast(prefix);
        }
        byte[] until = prefix.slice(0, length).toArray();
        until[length - 1]++;
        return new KeyRange(prefix, Bytes.of(until));
    }

    /** Returns the keys that are in both ranges. */
    public KeyRange and(KeyRange other) {
        boolean endsFirst =
                other.until == null || (until != null && until.compareTo(other.until) < 0);
        return new KeyRange(
                from.compareTo(other.from) > 0 ? from : other.from,
                endsFirst ? until : other.until);
    }

    public boolean contains(Bytes key) {
        return key.compareTo(from) >= 0 && (until == null || key.compareTo(until) < 0);
    }

    private static Bytes successor(Bytes key) {
        return Bytes.of(Arrays.copyOf(key.toArray(), key.length() + 1));
    }
}
