package dev.olivine.server.commands.hyperloglog;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** A copy of a HyperLogLog to edit. A sparse one turns dense when it must. */
final class HyperLogLog {
    private final long maxSparseBytes;
    private @Nullable SparseRegisters sparse;
    private Bytes dense = Bytes.EMPTY;
    private int longestSparse;

    /** Copies a {@link HyperLogLogHeader#checked} string. */
    HyperLogLog(Bytes value, long maxSparseBytes) {
        this.maxSparseBytes = maxSparseBytes;
        if (HyperLogLogHeader.isDense(value)) {
            dense = Bytes.of(value.toArray());
        } else {
            sparse = new SparseRegisters(value);
        }
    }

    /** Raises a register to a rank. Returns false if it was that high already. */
    boolean raise(int register, int rank) {
        SparseRegisters runs = sparse;
        if (runs != null && rank <= SparseRegisters.MAX_RANK) {
            if (runs.seek(register) >= rank) {
                return false;
            }
            longestSparse = Math.max(longestSparse, runs.set(rank));
            if (longestSparse > maxSparseBytes) {
                makeDense();
            }
            return true;
        }
        makeDense();
        if (DenseRegisters.rank(dense, register) >= rank) {
            return false;
        }
        DenseRegisters.writeGroup(
                dense, register, rank, dense.array(), DenseRegisters.groupAt(register));
        return true;
    }

    void makeDense() {
        if (sparse != null) {
            dense =
                    Bytes.of(
                            DenseRegisters.of(
                                    sparse.value(), HyperLogLogHeader.registers(sparse.value())));
            sparse = null;
        }
    }

    /** Whether the edits so far might have given other bytes under another limit. */
    boolean differsUnder(long otherLimit) {
        return otherLimit != maxSparseBytes && longestSparse > Math.min(otherLimit, maxSparseBytes);
    }

    /** The string, with its cached estimate marked as out of date. */
    Bytes edited() {
        Bytes value = sparse == null ? dense : sparse.value();
        value.array()[HyperLogLogHeader.STALE_AT] |= (byte) HyperLogLogHeader.STALE_BIT;
        return value;
    }
}
