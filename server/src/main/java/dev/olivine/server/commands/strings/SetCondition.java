package dev.olivine.server.commands.strings;

import com.dynatrace.hash4j.hashing.Hashing;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.HexFormat;

/** A condition that a key must meet for a write to go ahead. The names are SET's options. */
enum SetCondition {
    NX,
    XX,
    IFEQ,
    IFNE,
    IFDEQ,
    IFDNE;

    private static final int DIGEST_DIGITS = 16;

    /** Returns whether the option takes a value or a digest to compare with. */
    boolean compares() {
        return this != NX && this != XX;
    }

    boolean holds(@Nullable Entry entry, Bytes operand) {
        return switch (this) {
            case NX -> entry == null;
            case XX -> entry != null;
            case IFEQ -> entry != null && entry.value().equals(operand);
            case IFNE -> entry == null || !entry.value().equals(operand);
            case IFDEQ -> entry != null && hasDigest(entry, operand);
            case IFDNE -> entry == null || !hasDigest(entry, operand);
        };
    }

    /** Returns the 64-bit XXH3 hash of a value, in hexadecimal. */
    static String digest(Bytes value) {
        return HexFormat.of()
                .toHexDigits(
                        Hashing.xxh3_64()
                                .hashBytesToLong(value.array(), value.offset(), value.length()));
    }

    private static boolean hasDigest(Entry entry, Bytes digest) {
        if (digest.length() != DIGEST_DIGITS) {
            throw CommandException.error("must be exactly 16 hexadecimal characters");
        }
        return digest(entry.value()).equalsIgnoreCase(digest.toString());
    }
}
