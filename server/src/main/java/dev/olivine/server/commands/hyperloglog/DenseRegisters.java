package dev.olivine.server.commands.hyperloglog;

import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.HEADER_BYTES;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.REGISTERS;
import static dev.olivine.server.commands.hyperloglog.HyperLogLogHeader.WORDS;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Database.Patch;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The dense HyperLogLog encoding, which packs four 6-bit registers into three little-endian bytes.
 */
final class DenseRegisters {
    static final int ENCODING = 0;
    private static final int GROUP_BYTES = 3;

    private static final int GROUP_REGISTERS = 4;
    static final int BITS = 6;
    private static final int MASK = (1 << BITS) - 1;

    static final int LENGTH = HEADER_BYTES + REGISTERS / GROUP_REGISTERS * GROUP_BYTES;

    private static final int PAIR_MASK = (1 << (2 * BITS)) - 1;

    /** The tally of two registers, by their twelve bits. */
    private static final long[] PAIR_TALLIES =
            IntStream.rangeClosed(0, PAIR_MASK).mapToLong(DenseRegisters::tallyOfPair).toArray();

    private DenseRegisters() {}

    static int rank(Bytes value, int register) {
        return group(value, register) >>> shift(register) & MASK;
    }

    /** Raises a register to a rank, in place. Returns false if it was that high already. */
    static boolean raise(Bytes value, int register, int rank) {
        int group = group(value, register);
        int raised = raised(group, register, rank);
        put(value.array(), value.offset() + groupAt(register), raised);
        return raised != group;
    }

    /** Returns the patches that apply a few updates, and mark the cached estimate as stale. */
    static List<Patch> patches(Bytes value, List<RegisterUpdate> updates) {
        List<Patch> patches = new ArrayList<>(updates.size() + 1);
        for (RegisterUpdate update : updates) {
            int at = groupAt(update.register());
            int group = group(value, update.register());
            for (RegisterUpdate other : updates) {
                group =
                        groupAt(other.register()) == at
                                ? raised(group, other.register(), other.rank())
                                : group;
            }
            byte[] bytes = new byte[GROUP_BYTES];
            put(bytes, 0, group);
            patches.add(new Patch(at, Bytes.of(bytes)));
        }
        if (HyperLogLogHeader.cachedEstimate(value) >= 0) {
            patches.add(
                    new Patch(
                            0,
                            HyperLogLogHeader.markStale(
                                    Bytes.of(value.slice(0, HEADER_BYTES).toArray()))));
        }
        return patches;
    }

    /** Returns the first register from this one on that is not zero, or the number of registers. */
    static int nextRanked(Bytes value, int from) {
        int register = from;
        while (register < REGISTERS && rank(value, register) == 0) {
            boolean skipsEight =
                    register % Long.BYTES == 0
                            && eight(value.array(), value.offset() + groupAt(register)) == 0;
            register += skipsEight ? Long.BYTES : 1;
        }
        return register;
    }

    /**
     * Returns the sum of {@link CardinalityEstimator#tally} over the registers, or a negative
     * number if a rank is too high for that.
     */
    static long tally(Bytes value) {
        long tally = 0;
        long signs = 0;
        byte[] array = value.array();
        int end = value.offset() + LENGTH;
        for (int at = value.offset() + HEADER_BYTES; at < end; at += 2 * GROUP_BYTES) {
            long ranks = eight(array, at);
            long a = PAIR_TALLIES[(int) ranks & PAIR_MASK];
            long b = PAIR_TALLIES[(int) (ranks >>> (2 * BITS)) & PAIR_MASK];
            long c = PAIR_TALLIES[(int) (ranks >>> (4 * BITS)) & PAIR_MASK];
            long d = PAIR_TALLIES[(int) (ranks >>> (6 * BITS))];
            long sum = (a + b) + (c + d);
            tally += sum;
            signs |= sum;
        }
        return signs < 0 ? -1 : tally;
    }

    /** A pair that cannot be tallied gives a number so low that it makes a sum of four negative. */
    private static long tallyOfPair(int pair) {
        int first = pair & MASK;
        int second = pair >>> BITS;
        return Math.max(first, second) > CardinalityEstimator.MAX_TALLIED_RANK
                ? Long.MIN_VALUE / 4
                : CardinalityEstimator.tally(first) + CardinalityEstimator.tally(second);
    }

    /** Returns eight registers. The load ends with their six bytes, so it stays in the string. */
    private static long eight(byte[] array, int at) {
        return (long) WORDS.get(array, at - 2) >>> 16;
    }

    /** Returns the offset of the three-byte group that holds a register. */
    static int groupAt(int register) {
        return HEADER_BYTES + register / GROUP_REGISTERS * GROUP_BYTES;
    }

    private static int raised(int group, int register, int rank) {
        int old = group >>> shift(register) & MASK;
        return group + (Math.max(rank - old, 0) << shift(register));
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
