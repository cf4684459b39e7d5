package dev.olivine.cluster.group;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

import java.nio.ByteBuffer;

/**
 * One entry of a group's log: a header, and one chunk of a {@link CommitBatch}.
 *
 * @param term the term of the leader that ran the batch. If Ratis appends the entry in a later
 *     term, the data may have changed since, and the entry is ignored.
 * @param sequence the entry's number within its term, from 0
 */
record BatchEntry(long term, long sequence, boolean endsBatch, ByteString commands) {
    static final int HEADER_BYTES = 2 * Long.BYTES + 1;

    static BatchEntry read(ByteString entry) {
        ByteBuffer header = entry.substring(0, HEADER_BYTES).asReadOnlyByteBuffer();
        return new BatchEntry(
                header.getLong(),
                header.getLong(),
                header.get() != 0,
                entry.substring(HEADER_BYTES));
    }

    /** Returns what a leader has put in an entry, or null if the entry is Ratis's own. */
    static @Nullable ByteString dataOf(LogEntryProto entry) {
        return entry.hasStateMachineLogEntry()
                ? entry.getStateMachineLogEntry().getLogData()
                : null;
    }

    /**
     * Writes the header at the start of a chunk and returns the entry. The buffer must not change
     * afterwards.
     */
    static ByteString seal(ByteBuffer buffer, long term, long sequence, boolean endsBatch) {
        buffer.duplicate().putLong(term).putLong(sequence).put((byte) (endsBatch ? 1 : 0));
        return UnsafeByteOperations.unsafeWrap(
                buffer.array(), buffer.arrayOffset(), buffer.limit());
    }
}
