package dev.olivine.server.commands.hyperloglog;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The 16-byte header that both encodings share.
 *
 * <p>The header is "HYLL", one byte for the encoding, three unused bytes, and the cached estimate
 * as a little-endian long. The top bit of the estimate marks it as stale.
 */
final class HyperLogLogHeader {
    static final int INDEX_BITS = 14;
    static final int REGISTERS = 1 << INDEX_BITS;

    /** The highest possible rank: one more than the hash bits that remain after the index. */
    static final int MAX_RANK = Long.SIZE - INDEX_BITS + 1;

    static final int ENCODING_AT = 4;
    static final int ESTIMATE_AT = 8;
    static final int STALE_AT = 15;
    static final int STALE_BIT = 0x80;
    static final int HEADER_BYTES = 16;

    /** The length of the longest valid string, which has a wide run for each register. */
    static final int MAX_LENGTH = HEADER_BYTES + 2 * REGISTERS;

    static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** "HYLL", as a little-endian number. */
    private static final int MAGIC = 0x4C4C_5948;

    private HyperLogLogHeader() {}

    /**
     * Returns the string if it is a valid HyperLogLog, or throws. Dense registers are not checked.
     */
    static Bytes checked(Bytes value) {
        if (!isDense(withCheckedHeader(value))) {
            SparseRuns.requireWhole(value);
        }
        return value;
    }

    /** Like {@link #checked}, but sparse runs are not checked either. */
    static Bytes withCheckedHeader(Bytes value) {
        if (value.length() < HEADER_BYTES
                || (int) (long) WORDS.get(value.array(), value.offset()) != MAGIC
                || (isDense(value)
                        ? value.length() != DenseRegisters.LENGTH
                        : value.at(ENCODING_AT) != SparseRuns.ENCODING)) {
            throw new CommandException("WRONGTYPE Key is not a valid HyperLogLog string value.");
        }
        return value;
    }

    static boolean isDense(Bytes value) {
        return value.at(ENCODING_AT) == DenseRegisters.ENCODING;
    }

    /** Returns the cached estimate, which is negative if it is stale. */
    static long cachedEstimate(Bytes value) {
        return (long) WORDS.get(value.array(), value.offset() + ESTIMATE_AT);
    }

    /** Marks the cached estimate of a string as stale, in place, and returns the string. */
    static Bytes markStale(Bytes value) {
        value.array()[value.offset() + STALE_AT] |= (byte) STALE_BIT;
        return value;
    }

    static CommandException damaged() {
        return new CommandException("INVALIDOBJ Corrupted HLL object detected");
    }
}
