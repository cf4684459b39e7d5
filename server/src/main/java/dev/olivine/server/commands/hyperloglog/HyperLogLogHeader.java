package dev.olivine.server.commands.hyperloglog;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The 16-byte header that both encodings share, and the operations that dispatch on it.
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

    static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Multiplying a byte by this repeats it in all eight bytes of a long. */
    static final long EACH_BYTE = 0x0101_0101_0101_0101L;

    static final long TOP_BITS = EACH_BYTE << 7;

    private static final Bytes MAGIC = Bytes.of("HYLL");

    private HyperLogLogHeader() {}

    /**
     * Returns the string if it is a valid HyperLogLog, or throws. Dense registers are not checked.
     */
    static Bytes checked(Bytes value) {
        if (value.length() < HEADER_BYTES
                || !value.slice(0, ENCODING_AT).equals(MAGIC)
                || (isDense(value)
                        ? value.length() != DenseRegisters.LENGTH
                        : value.at(ENCODING_AT) != SparseRegisters.ENCODING)) {
            throw new CommandException("WRONGTYPE Key is not a valid HyperLogLog string value.");
        } else if (!isDense(value) && !SparseRegisters.isWhole(value)) {
            throw damaged();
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

    /** Raises each unpacked register to at least its rank in a {@link #checked} string. */
    static void raise(byte[] registers, Bytes value) {
        if (isDense(value)) {
            DenseRegisters.raise(registers, value);
        } else {
            SparseRegisters.raise(registers, value);
        }
    }

    static byte[] registers(Bytes value) {
        byte[] registers = new byte[REGISTERS];
        raise(registers, value);
        return registers;
    }

    static CommandException damaged() {
        return new CommandException("INVALIDOBJ Corrupted HLL object detected");
    }
}
