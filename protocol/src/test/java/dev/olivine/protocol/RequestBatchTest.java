package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;

class RequestBatchTest {
    private boolean authenticated = true;

    private final RequestReader reader =
            RequestReader.forClient(
                    new RequestLimits() {
                        @Override
                        public long maxBulkBytes() {
                            return Long.MAX_VALUE;
                        }

                        @Override
                        public long maxRequestBytes() {
                            return Long.MAX_VALUE;
                        }

                        @Override
                        public boolean authenticated() {
                            return authenticated;
                        }
                    },
                    MemoryAllowance.UNLIMITED);

    @Test
    void whatIsPeekedAtComesNextWithItsNotesAndNoOthers() throws Exception {
        Random random = new Random(1);
        StringBuilder wire = new StringBuilder();
        for (int i = 0; i < 5000; i++) {
            wire.append(
                    encode("SET", "k" + i, "v".repeat(random.nextInt(i % 99 == 0 ? 20_000 : 120))));
        }
        InputStream in = streamOf(wire.toString());
        Queue<String> peeked = new ArrayDeque<>();
        int seen = 0;
        int longestBatch = 0;
        while (reader.fill(in) >= 0) {
            for (Request next = reader.next(); next != null; next = reader.next()) {
                assertThat(next.text(1, 9)).isEqualTo("k" + seen++);
                assertThat(next.copy().note(1)).isEqualTo(peeked.isEmpty() ? 0 : 7);
                if (!peeked.isEmpty()) {
                    assertThat(peeked.remove()).isEqualTo(next.text(1, 9));
                    continue;
                }
                for (Request ahead = reader.peekAfter(next);
                        ahead != null;
                        ahead = reader.peekAfter(ahead)) {
                    ahead.setNote(1, 7);
                    peeked.add(ahead.text(1, 9));
                }
                longestBatch = Math.max(longestBatch, 1 + peeked.size());
            }
        }
        assertThat(seen).isEqualTo(5000);
        assertThat(longestBatch).isEqualTo(RequestBatch.MAX_REQUESTS);
    }

    @Test
    void aRequestThatWasParsedAheadMeetsTheLimitsOfItsTurn() throws Exception {
        String many = encode("a b c d e f g h i j k".split(" ", -1));
        reader.fill(streamOf(encode("x ".repeat(40).split(" ", -1))));
        assertThat(reader.next()).isNotNull(); // The reader now has room for a batch.
        reader.fill(streamOf(encode("RESET") + many));
        assertThat(reader.peekAfter(Objects.requireNonNull(reader.next()))).isNotNull();
        authenticated = false;
        assertThatThrownBy(reader::next).hasMessageEndingWith("unauthenticated multibulk length");
    }

    private static String encode(String... words) {
        return new String(Request.of(words).data(), ISO_8859_1);
    }

    private static InputStream streamOf(String wire) {
        return new ByteArrayInputStream(wire.getBytes(ISO_8859_1));
    }
}
