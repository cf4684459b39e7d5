package dev.olivine.server;

import static dev.olivine.storage.value.LargeString.CHUNK_BYTES;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** A server with values on disk keeps no string in chunks, so it shows what the replies must be. */
class ChunkedStringsTest {
    private final Random random = new Random(1);

    @Test
    void commandsDoNotShowWhereChunksEnd() throws IOException {
        try (TestServer chunked = new TestServer(new MemoryDisk(1));
                TestServer whole = new TestServer(new MemoryDisk(1), "--values-on-disk", "yes")) {
            for (int round = 0; round < 1000; round++) {
                String command = randomCommand();
                assertThat(chunked.client.call(command))
                        .as(command)
                        .isEqualTo(whole.client.call(command));
            }
            assertThat(chunked.client.state()).isEqualTo(whole.client.state());
        }
    }

    @Test
    void bitsAreCountedAndFoundAcrossChunks() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            long edge = 8L * CHUNK_BYTES;
            server.client.pipeline(
                    List.of(
                            "SETBIT b " + (edge - 1) + " 1",
                            "SETBIT b " + edge + " 1",
                            "SETBIT b " + (3 * edge + 5) + " 1",
                            "BITOP NOT n b"));
            assertThat(
                            server.client.pipeline(
                                    List.of(
                                            "BITCOUNT b",
                                            "BITCOUNT b " + edge + " -1 BIT",
                                            "BITCOUNT n",
                                            "BITPOS b 1",
                                            "BITPOS b 1 " + (edge + 1) + " -1 BIT",
                                            "BITPOS n 0 " + (CHUNK_BYTES + 1))))
                    .containsExactly(
                            ":3",
                            ":2",
                            ":" + (3 * edge + 5),
                            ":" + (edge - 1),
                            ":" + (3 * edge + 5),
                            ":" + (3 * edge + 5));
        }
    }

    @Test
    void aConditionComparesEveryChunk() throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            server.client.call("SETRANGE s 0 " + "a".repeat(CHUNK_BYTES / 2));
            server.client.pipeline(
                    Collections.nCopies(2, "APPEND s " + "a".repeat(CHUNK_BYTES / 2)));
            String delete = "EVAL \"return redis.call('DELIFEQ', 's', ('a'):rep(%d) .. '%s')\" 0";
            assertThat(server.client.call(delete.formatted(3 * CHUNK_BYTES / 2 - 1, "b")))
                    .isEqualTo(":0");
            assertThat(server.client.call(delete.formatted(3 * CHUNK_BYTES / 2 - 1, "a")))
                    .isEqualTo(":1");
        }
    }

    private String randomCommand() {
        String field = "i" + random.nextInt(1, 65) + " " + bit();
        return switch (random.nextInt(12)) {
            case 0 -> "SETBIT " + key() + " " + bit() + " 1";
            case 1 -> "GETBIT " + key() + " " + bit();
            case 2 -> "SETRANGE " + key() + " " + bit() / 8 + " 0123456789";
            case 3 -> "GETRANGE " + key() + " " + bit() / 8 + " " + bit() / 8;
            case 4, 5 ->
                    "BITFIELD %s INCRBY %s %d GET %2$s".formatted(key(), field, random.nextLong());
            case 6 -> "BITCOUNT " + key() + " " + bit() + " " + bit() + " BIT";
            case 7 -> "BITPOS " + key() + " " + random.nextInt(2) + " " + bit() + " -1 BIT";
            case 8 ->
                    String.join(
                            " ",
                            "BITOP",
                            oneOf("AND", "OR", "XOR", "DIFF", "ONE"),
                            key(),
                            key(),
                            key());
            case 9 -> "BITOP NOT " + key() + " " + key();
            default -> oneOf("DIGEST", "DUMP", "INCR", "PFCOUNT", "DEL") + " " + key();
        };
    }

    private String key() {
        return oneOf("a", "b", "c");
    }

    /** Returns a bit near the end of a chunk. */
    private long bit() {
        return 8L * CHUNK_BYTES * random.nextInt(1, 3) + random.nextInt(-80, 80);
    }

    private String oneOf(String... words) {
        return words[random.nextInt(words.length)];
    }
}
