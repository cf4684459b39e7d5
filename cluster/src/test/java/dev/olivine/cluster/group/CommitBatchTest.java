package dev.olivine.cluster.group;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;

import java.nio.ByteBuffer;

class CommitBatchTest {
    private final CommitBatch batch = new CommitBatch(1, 0);
    private final Effects effects = new Effects();

    @Test
    void itHoldsOnlyItsGroupsEffectsAndSelectsNoDatabase() {
        effects.add(4, Request.of("INCR", "other"));
        effects.add(7, Bytes.of("DEL"), Bytes.of("k"));
        batch.add(effects, 7);

        assertThat(commands())
                .isEqualTo(
                        "*1\r\n$5\r\nMULTI\r\n*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n*1\r\n$4\r\nEXEC\r\n");
    }

    @Test
    void aLargeWordGoesOnInTheNextChunk() {
        String key = "0123456789".repeat(CommitBatch.CHUNK_BYTES / 4);
        effects.add(7, Bytes.of("DEL"), Bytes.of(key));
        batch.add(effects, 7);

        assertThat(commands().equals("*2\r\n$3\r\nDEL\r\n$" + key.length() + "\r\n" + key + "\r\n"))
                .isTrue();
    }

    private String commands() {
        StringBuilder text = new StringBuilder();
        for (ByteBuffer chunk : batch.chunks()) {
            assertThat(chunk.limit()).isLessThanOrEqualTo(CommitBatch.CHUNK_BYTES);
            text.append(ISO_8859_1.decode(chunk.position(BatchEntry.HEADER_BYTES)));
        }
        return text.toString();
    }
}
