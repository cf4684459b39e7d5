package dev.olivine.server.hyperloglog;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** A copy of a HyperLogLog to edit. A sparse one turns dense when it must. */
final class Sketch {
    private final long maxSparseBytes;
    private @Nullable Sparse sparse;
    private Bytes dense = Bytes.EMPTY;
    private int longestSparse;

    /** Copies a {@link Format#checked} string. */
    Sketch(Bytes value, long maxSparseBytes) {
        this.maxSparseBytes = maxSparseBytes;
        if (Format.isDense(value)) {
            dense = Bytes.of(value.toArray());
        } else {
            sparse = new Sparse(value);
        }
    }

    /** Raises a register to a rank. Returns false if it was that high already. */
    boolean raise(int register, int rank) {
        Sparse runs = sparse;
        if (runs != null && rank <= Sparse.MAX_RANK) {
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
        if (Dense.rank(dense, register) >= rank) {
            return false;
        }
        Dense.writeGroup(dense, register, rank, dense.array(), Dense.groupAt(register));
        return true;
    }

    void makeDense() {
        if (sparse != null) {
            dense = Bytes.of(Dense.of(sparse.value(), Format.registers(sparse.value())));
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
        value.array()[Format.STALE_AT] |= (byte) Format.STALE_BIT;
        return value;
    }
}
