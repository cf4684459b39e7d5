package dev.olivine.server.commands.sort;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/**
 * A BY or GET pattern. The element replaces its first "*" to give the key of a string or, if "->"
 * and a field name follow, the key of a hash.
 */
sealed interface SortPattern {
    /** The pattern "#", which stands for the element itself. */
    record Itself() implements SortPattern {}

    /** A pattern with no "*", which refers to no key. */
    record Nothing() implements SortPattern {}

    record OtherKey(Bytes prefix, Bytes suffix, @Nullable Bytes field) implements SortPattern {
        long nameLength(Bytes element) {
            return (long) prefix.length() + element.length() + suffix.length();
        }

        /**
         * Builds the key in a new array, because the log keeps it if the key turns out to have
         * expired.
         */
        Bytes name(Bytes element) {
            byte[] name = new byte[(int) nameLength(element)];
            prefix.copyTo(name, 0);
            element.copyTo(name, prefix.length());
            suffix.copyTo(name, name.length - suffix.length());
            return Bytes.of(name);
        }
    }

    static SortPattern of(Bytes text) {
        int length = text.length();
        int star = 0;
        while (star < length && text.at(star) != '*') {
            star++;
        }
        if (star == length) {
            return length == 1 && text.at(0) == '#' ? new Itself() : new Nothing();
        }
        Bytes prefix = text.slice(0, star);
        for (int arrow = star + 1; arrow + 2 < length; arrow++) {
            if (text.at(arrow) == '-' && text.at(arrow + 1) == '>') {
                return new OtherKey(
                        prefix, text.slice(star + 1, arrow), text.slice(arrow + 2, length));
            }
        }
        return new OtherKey(prefix, text.slice(star + 1, length), null);
    }

    /** Returns whether the pattern refers to strings, which may be on disk. */
    default boolean namesStrings() {
        return this instanceof OtherKey other && other.field() == null;
    }
}
