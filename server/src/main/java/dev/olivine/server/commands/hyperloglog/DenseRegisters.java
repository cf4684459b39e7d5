package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.EACH_BYTE;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.TOP_BITS;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.WORDS;

import dev.olivine.storage.Bytes;

/**
 * The dense HyperLogLog encoding, which packs four 6-bit registers into three little-endian bytes.
 */
final class DenseRegisters {
    static final int ENCODING = 0;
    static final int GROUP_BYTES = 3;

    private static final int GROUP_REGISTERS = 4;
    private static final int BITS = 6;
    private static final int MASK = (1 << BITS) - 1;

    static final int LENGTH = HEADER_BYTES + REGISTERS / GROUP_REGISTERS * GROUP_BYTES;

    private DenseRegisters() {}

    /** Encodes unpacked registers as a dense string, copying the rest of an existing header. */
    static byte[] of(Bytes header, byte[] registers) {
        byte[] dense = new byte[LENGTH];
        System.arraycopy(header.array(), header.offset(), dense, 0, HEADER_BYTES);
        dense[HyperLogLogHeader.ENCODING_AT] = ENCODING;
        for (int first = 0; first < REGISTERS; first += GROUP_REGISTERS) {
            int group = 0;
            for (int i = 0; i < GROUP_REGISTERS; i++) {
                group |= registers[first + i] << shift(i);
            }
            put(dense, groupAt(first), group);
        }
        return dense;
    }

    static int rank(Bytes value, int register) {
        return group(value, register) >>> shift(register) & MASK;
    }

    /** Returns the offset of the three-byte group that holds a register. */
    static int groupAt(int register) {
        return HEADER_BYTES + register / GROUP_REGISTERS * GROUP_BYTES;
    }

    /**
     * Writes a register's three-byte group to {@code target}, with the register set to a new rank.
     */
    static void writeGroup(Bytes value, int register, int rank, byte[] target, int at) {
        int shift = shift(register);
        put(target, at, (group(value, register) & ~(MASK << shift)) | rank << shift);
    }

    /** Implements {@link HyperLogLogHeader#raise}. An impossible rank is reported as corruption. */
    static void raise(byte[] registers, Bytes value) {
        long excess = 0;
        for (int first = 0; first < REGISTERS; first += Long.BYTES) {
            // Take the maximum of eight registers at once. The load ends with their six bytes, so
            // it never reads past the string.
            long packed = (long) WORDS.get(value.array(), value.offset() + groupAt(first) - 2);
            long ranks = Long.expand(packed >>> 16, MASK * EACH_BYTE);
            long old = (long) WORDS.get(registers, first);
            long kept = ((((old | TOP_BITS) - ranks) & TOP_BITS) >>> 7) * 0xFF;
            WORDS.set(registers, first, (old & kept) | (ranks & ~kept));
            excess |= ranks + (0x7F - HyperLogLogHeader.MAX_RANK) * EACH_BYTE;
        }
        if ((excess & TOP_BITS) != 0) {
            throw HyperLogLogHeader.damaged();
        }
    }

    private static int shift(int register) {
        return register % GROUP_REGISTERS * BITS;
    }

    private static int group(Bytes value, int register) {
        int at = groupAt(register);
        return value.at(at) | value.at(at + 1) << 8 | value.at(at + 2) << 16;
    }

    private static void put(byte[] target, int at, int group) {
        target[at] = (byte) group;
        target[at + 1] = (byte) (group >>> 8);
        target[at + 2] = (byte) (group >>> 16);
    }
}
