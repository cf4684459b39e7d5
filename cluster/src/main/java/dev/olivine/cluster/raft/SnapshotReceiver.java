package dev.olivine.cluster.raft;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.FileOutput;

import org.apache.ratis.proto.RaftProtos.FileChunkProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.security.MessageDigest;

/**
 * Stores a leader's snapshot as its chunks arrive.
 *
 * <p>Ratis would sync none of it, and would swap whole directories in several steps, between which
 * a crash leaves no snapshot at all. So Ratis is shown each chunk without its bytes. It still
 * checks the leader and the order, drops its log and has the machine reloaded, but the directories
 * that it swaps are empty.
 */
final class SnapshotReceiver implements Closeable {
    private final Disk disk;
    private final ReplicaDirectory directory;

    @GuardedBy("this")
    private final MessageDigest digest = MD5FileUtil.newMD5();

    @GuardedBy("this")
    private InstallSnapshotRequestProto chunkRequest =
            InstallSnapshotRequestProto.getDefaultInstance();

    @GuardedBy("this")
    private @Nullable FileOutput out;

    @GuardedBy("this")
    private long bytes;

    SnapshotReceiver(Disk disk, ReplicaDirectory directory) {
        this.disk = disk;
        this.directory = directory;
    }

    /**
     * Has Ratis answer a chunk, and stores it. For the last chunk Ratis calls back, and {@link
     * #finish} must follow.
     */
    synchronized InstallSnapshotReplyProto receive(
            InstallSnapshotRequestProto request, RaftServer server) throws IOException {
        chunkRequest = request;
        var withoutBytes = request.toBuilder();
        withoutBytes.getSnapshotChunkBuilder().clearFileChunks();
        InstallSnapshotReplyProto reply = server.installSnapshot(withoutBytes.build());
        if (reply.getResult() == InstallSnapshotResult.SUCCESS) {
            if (request.getSnapshotChunk().getDone()) {
                close();
            } else {
                storeChunk();
            }
        }
        directory.restrictNewFiles();
        return reply;
    }

    /** Stores the last chunk, and checks and syncs the whole. Returns the snapshot's last entry. */
    synchronized TermIndex finish() throws IOException {
        storeChunk().sync();
        ByteString sent =
                chunkRequest.getSnapshotChunk().getFileChunksList().getLast().getFileDigest();
        if (!MessageDigest.isEqual(sent.toByteArray(), digest.digest())) {
            throw new CallRefusedException("the snapshot has changed on its way");
        }
        if (chunkRequest.hasLastRaftConfigurationLogEntryProto()) {
            // Ratis stores it only afterwards, when the log that held the voters may be gone.
            directory.storeVoters(chunkRequest.getLastRaftConfigurationLogEntryProto());
        }
        return TermIndex.valueOf(chunkRequest.getSnapshotChunk().getTermIndex());
    }

    /** Gives up any transfer, and deletes what it has stored. */
    @Override
    public synchronized void close() throws IOException {
        try (FileOutput _ = out) {
            out = null;
            chunkRequest = InstallSnapshotRequestProto.getDefaultInstance();
        }
        directory.snapshots().deleteIncoming();
    }

    @GuardedBy("this")
    private FileOutput storeChunk() throws IOException {
        FileChunkProto chunk = chunkRequest.getSnapshotChunk().getFileChunks(0);
        if (chunk.getOffset() == 0) {
            try (FileOutput _ = out) {
                out = null;
            }
            out = new FileOutput(disk.create(directory.snapshots().incomingFile()));
            digest.reset();
            bytes = 0;
        }
        FileOutput file = out;
        if (file == null || chunk.getOffset() != bytes) {
            throw new CallRefusedException("an earlier chunk of the snapshot is missing");
        }
        byte[] data = chunk.getData().toByteArray();
        file.write(data);
        digest.update(data);
        bytes += data.length;
        return file;
    }
}
