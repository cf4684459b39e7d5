package dev.olivine.cluster.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * On a segment that Ratis has written, with two entries and then the zeros that it writes ahead.
 */
class TornTailTest {
    private byte[] segment;
    private int second;

    @BeforeEach
    void write(@TempDir Path directory) throws IOException {
        Path file = directory.resolve("segment");
        var data =
                StateMachineLogEntryProto.newBuilder()
                        .setLogData(ByteString.copyFromUtf8("x".repeat(10_000)));
        try (var out =
                new SegmentedRaftLogOutputStream(
                        file.toFile(),
                        false,
                        1 << 20,
                        1 << 16,
                        ByteBuffer.allocateDirect(1 << 16))) {
            for (int index = 1; index <= 2; index++) {
                out.write(
                        LogEntryProto.newBuilder()
                                .setTerm(1)
                                .setIndex(index)
                                .setStateMachineLogEntry(data)
                                .build());
            }
            out.flush();
            segment = Files.readAllBytes(file);
        }
        second = (int) (Files.size(file) + 8) / 2;
    }

    @Test
    void aWholeSegmentIsLeftAlone() throws IOException {
        assertThat(TornTail.find(segment)).isNegative();
    }

    @Test
    void aLastEntryWhoseEndWasNeverWrittenIsTorn() throws IOException {
        Arrays.fill(segment, 16_384, segment.length, (byte) 0);
        assertThat(TornTail.find(segment)).isEqualTo(second);
    }

    @Test
    void aLastEntryThatLacksAPageIsTorn() throws IOException {
        Arrays.fill(segment, 12_288, 16_384, (byte) 0);
        assertThat(TornTail.find(segment)).isEqualTo(second);
    }

    @Test
    void aFlippedBitIsDamageEvenInTheLastEntry() throws IOException {
        segment[15_000] = 'y';
        assertThat(TornTail.find(segment)).isNegative();
    }

    @Test
    void aHoleThatAnEntryFollowsIsDamage() throws IOException {
        Arrays.fill(segment, 4096, 8192, (byte) 0);
        assertThat(TornTail.find(segment)).isNegative();
    }
}
