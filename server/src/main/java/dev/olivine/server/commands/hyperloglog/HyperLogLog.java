package dev.olivine.server.commands.hyperloglog;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * A mutable copy of a HyperLogLog. It turns from sparse to dense when a rank or its size demands.
 */
final class HyperLogLog {
    private final long maxSparseBytes;
    private @Nullable SparseRegisters sparse;
    private Bytes dense = Bytes.EMPTY;
    private int longestSparse;

    /** Copies a string that has passed {@link HyperLogLogHeader#withCheckedHeader}. */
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
        if (runs != null && rank <= SparseRuns.MAX_RANK) {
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
        return DenseRegisters.raise(dense, register, rank);
    }

    private void makeDense() {
        if (sparse != null) {
            dense = RegisterUnion.of(List.of(sparse.value()));
            sparse = null;
        }
    }

    /** Returns whether another sparse size limit might have led to a different encoding. */
    boolean differsUnder(long otherLimit) {
        return otherLimit != maxSparseBytes && longestSparse > Math.min(otherLimit, maxSparseBytes);
    }

    /** Returns the edited string, with its cached estimate marked as stale. */
    Bytes edited() {
        return HyperLogLogHeader.markStale(sparse == null ? dense : sparse.value());
    }
}
