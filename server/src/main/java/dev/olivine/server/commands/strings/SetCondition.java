package dev.olivine.server.commands.strings;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.HexFormat;
import java.util.List;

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
            case IFEQ -> entry != null && hasValue(entry, operand);
            case IFNE -> entry == null || !hasValue(entry, operand);
            case IFDEQ -> entry != null && hasDigest(entry, operand);
            case IFDNE -> entry == null || !hasDigest(entry, operand);
        };
    }

    /** Returns the 64-bit XXH3 hash of a value, in hexadecimal. */
    static String digest(Entry entry) {
        List<Bytes> chunks = entry.chunks();
        Bytes first = chunks.getFirst();
        long hash;
        if (chunks.size() == 1) {
            hash = Hashing.xxh3_64().hashBytesToLong(first.array(), first.offset(), first.length());
        } else {
            HashStream64 stream = Hashing.xxh3_64().hashStream();
            chunks.forEach(chunk -> stream.putBytes(chunk.array(), chunk.offset(), chunk.length()));
            hash = stream.getAsLong();
        }
        return HexFormat.of().toHexDigits(hash);
    }

    private static boolean hasValue(Entry entry, Bytes value) {
        if (entry.length() != value.length()) {
            return false;
        }
        int at = 0;
        for (Bytes chunk : entry.chunks()) {
            if (!chunk.matches(value.array(), value.offset() + at, chunk.length())) {
                return false;
            }
            at += chunk.length();
        }
        return true;
    }

    private static boolean hasDigest(Entry entry, Bytes digest) {
        if (digest.length() != DIGEST_DIGITS) {
            throw CommandException.error("must be exactly 16 hexadecimal characters");
        }
        return digest(entry).equalsIgnoreCase(digest.toString());
    }
}
