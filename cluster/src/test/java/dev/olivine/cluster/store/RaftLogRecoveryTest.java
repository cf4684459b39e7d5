package dev.olivine.cluster.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.SystemDisk;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Random;

/** On segments that Ratis has written, with the zeros that it writes ahead. */
class RaftLogRecoveryTest {
    private static final int SECTOR_BYTES = 512;

    @TempDir private Path root;
    private ReplicaDirectory directory;

    @BeforeEach
    void create() throws IOException {
        directory = new ReplicaDirectory(new SystemDisk(), root);
        Files.createDirectory(directory.segments());
    }

    @Test
    void unsyncedSectorsThatAreLostInAnyOrderCostNoSyncedEntryAndNoVote() throws IOException {
        Path file = write("log_inprogress_0", 0, 4);
        int synced = endOf(file);
        acknowledge();
        byte[] whole = Files.readAllBytes(write("log_inprogress_0", 0, 9));
        int written = endOf(file);
        for (int seed = 0; seed < 60; seed++) {
            Random random = new Random(seed);
            byte[] bytes = whole.clone();
            for (int at = synced / SECTOR_BYTES * SECTOR_BYTES; at < written; at += SECTOR_BYTES) {
                if (random.nextInt(4) == 0) {
                    Arrays.fill(bytes, Math.max(at, synced), at + SECTOR_BYTES, (byte) 0);
                }
            }
            Files.write(file, bytes);
            try (SyncMark mark = directory.recover(false)) {
                assertThat(mark.isLacking()).as("seed %d", seed).isFalse();
                mark.lowerTo(entry(4));
            }
            assertThat(scan().describeCut()).as("seed %d", seed).isNull();
            assertThat(scan().last().getIndex()).as("seed %d", seed).isGreaterThanOrEqualTo(4);
        }
    }

    @Test
    void aScanFollowsAnOpenSegmentThatARunningNodeClosesMeanwhile() throws IOException {
        write("log_0-2", 0, 2);
        Path open = write("log_inprogress_3", 3, 5);

        RaftLogScan scan =
                directory.scanLog(
                        TermIndex.INITIAL_VALUE,
                        entry -> {
                            if (entry.getIndex() == 0) {
                                Files.move(open, open.resolveSibling("log_3-5"));
                            }
                        });

        assertThat(scan.last()).isEqualTo(entry(5));
        assertThat(scan.describeCut()).isNull();
    }

    @Test
    void whatFollowsABlankPageIsKeptAside() throws IOException {
        Path file = write("log_inprogress_0", 0, 9);
        byte[] bytes = Files.readAllBytes(file);
        Arrays.fill(bytes, 4096, 8192, (byte) 0);
        Files.write(file, bytes);

        assertThat(recoversLacking()).as("with no mark to say that it was unsynced").isTrue();
        int size = (int) Files.size(file);
        assertThat(size).isBetween(3000, 4096);
        assertThat(directory.cutTails().resolve("log_inprogress_0.from-" + size))
                .hasBinaryContent(Arrays.copyOfRange(bytes, size, bytes.length));
    }

    @Test
    void aLogThatIsCutAtAnyByteVotesOnlyForWhoHasWhatItLost() throws IOException {
        Path file = write("log_inprogress_0", 0, 2);
        byte[] whole = Files.readAllBytes(file);
        int end = endOf(file);
        acknowledge();
        for (int size : new int[] {0, 3, 8, 9, 10, 500, end / 3 + 5, end / 3 + 6, end - 1}) {
            Files.write(file, Arrays.copyOf(whole, size));
            try (SyncMark mark = directory.recover(false)) {
                assertThat(mark.isLacking()).as("at %d bytes", size).isTrue();
                assertThat(mark.allowsVoteFor(entry(1))).isFalse();
                assertThat(mark.allowsVoteFor(entry(2))).isTrue();
            }
        }
        Files.delete(file);
        try (SyncMark mark = directory.recover(false)) {
            mark.raiseTo(entry(1));
            assertThat(mark.isLacking()).isTrue();
            mark.raiseTo(entry(2));
            assertThat(mark.isLacking()).isFalse();
        }
    }

    @Test
    void aFlippedBitIsCutOnlyOnRequestAndCostsTheVote() throws IOException {
        Path file = write("log_inprogress_0", 0, 2);
        byte[] bytes = Files.readAllBytes(file);
        bytes[2500] ^= 1;
        Files.write(file, bytes);

        assertThatThrownBy(this::recoversLacking).hasMessageContaining("entry 2 is damaged");
        assertThat(file).hasBinaryContent(bytes);
        directory.recover(true).close();
        assertThat(scan().last()).isEqualTo(entry(1));
        assertThat(recoversLacking()).isTrue();
    }

    @Test
    void aClosedSegmentThatIsShortEndsTheLog() throws IOException {
        Path closed = write("log_0-4", 0, 4);
        write("log_inprogress_5", 5, 6);
        acknowledge();
        Files.write(closed, Arrays.copyOf(Files.readAllBytes(closed), 2500));

        assertThat(recoversLacking()).isTrue();
        assertThat(directory.segments().toFile().list()).containsExactly("log_inprogress_0");
        assertThat(directory.cutTails().resolve("log_inprogress_5.from-0")).isNotEmptyFile();
    }

    @Test
    void segmentsThatASnapshotSupersedesMayHaveGoneInAnyOrder() throws IOException {
        write("log_0-1", 0, 1);
        write("log_4-6", 4, 6);
        write("log_inprogress_7", 7, 8);
        snapshot("sm", 5);

        assertThat(recoversLacking()).isFalse();
        assertThat(directory.segments().toFile().list())
                .containsExactlyInAnyOrder("log_4-6", "log_inprogress_7");
    }

    @Test
    void aSnapshotThatRatisHadMovedAwayIsFoundAgain() throws IOException {
        write("log_inprogress_4", 4, 8);
        assertThatThrownBy(this::recoversLacking)
                .hasMessageContaining("the snapshot that it follows is missing");
        snapshot("sm.tmp20270102-030405_678", 5);

        assertThat(recoversLacking()).isFalse();
        assertThat(root.resolve("sm/snapshot.1_5")).exists();
    }

    @Test
    void aCopyOfTheDirectoryVotesForNobodyUntilItsMarkIsDeleted() throws IOException {
        write("log_inprogress_0", 0, 2);
        acknowledge();
        Path copy = Files.copy(directory.originFile(), root.resolve("copy"));
        Files.move(copy, directory.originFile(), StandardCopyOption.REPLACE_EXISTING);

        for (int start = 0; start < 2; start++) {
            try (SyncMark mark = directory.recover(false)) {
                assertThat(mark.allowsVoteFor(entry(1000))).isFalse();
            }
        }
        Files.delete(directory.markFile());
        assertThat(recoversLacking()).isFalse();
    }

    /** A start takes all that it finds as acknowledged. */
    private void acknowledge() throws IOException {
        assertThat(recoversLacking()).isFalse();
    }

    private boolean recoversLacking() throws IOException {
        try (SyncMark mark = directory.recover(false)) {
            return mark.isLacking();
        }
    }

    private RaftLogScan scan() throws IOException {
        return directory.scanLog(TermIndex.INITIAL_VALUE, _ -> {});
    }

    private void snapshot(String place, long index) throws IOException {
        Files.createFile(
                Files.createDirectories(root.resolve(place)).resolve("snapshot.1_" + index));
    }

    private static int endOf(Path file) throws IOException {
        return new RaftLogSegment(file, 0, -1).read(new SystemDisk()).endOffset();
    }

    private static TermIndex entry(long index) {
        return TermIndex.valueOf(1, index);
    }

    private Path write(String name, int first, int last) throws IOException {
        Path file = directory.segments().resolve(name);
        var data =
                StateMachineLogEntryProto.newBuilder()
                        .setLogData(ByteString.copyFromUtf8("x".repeat(1000)));
        byte[] padded;
        try (var out =
                new SegmentedRaftLogOutputStream(
                        file.toFile(),
                        false,
                        1 << 20,
                        1 << 14,
                        ByteBuffer.allocateDirect(1 << 16))) {
            for (int index = first; index <= last; index++) {
                out.write(
                        LogEntryProto.newBuilder()
                                .setTerm(1)
                                .setIndex(index)
                                .setStateMachineLogEntry(data)
                                .build());
            }
            out.flush();
            padded = Files.readAllBytes(file);
        }
        return Files.write(file, padded);
    }
}
