package dev.olivine.cluster.group;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;

import java.nio.ByteBuffer;
import java.util.HexFormat;

class BatchEntryTest {
    @Test
    void anEntryIsItsTermItsNumberAFlagAndItsCommands() {
        ByteBuffer chunk =
                ByteBuffer.allocate(64).position(BatchEntry.HEADER_BYTES).put((byte) '*').flip();

        ByteString entry = BatchEntry.seal(chunk, 3, 258, true);

        assertThat(HexFormat.of().formatHex(entry.toByteArray()))
                .isEqualTo("0000000000000003" + "0000000000000102" + "01" + "2a");
        assertThat(BatchEntry.read(entry))
                .isEqualTo(new BatchEntry(3, 258, true, ByteString.copyFromUtf8("*")));
    }

    @Test
    void ratisOwnEntriesHaveNoData() {
        assertThat(BatchEntry.dataOf(LogEntryProto.newBuilder().setTerm(1).build())).isNull();
    }
}
