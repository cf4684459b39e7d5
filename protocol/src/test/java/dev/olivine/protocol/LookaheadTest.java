package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

class LookaheadTest {
    private static final String PIPELINE =
            "*2\r\n"
                    + "$3\r\n"
                    + "GET\r\n"
                    + "$1\r\n"
                    + "a\r\n"
                    + "*1\r\n"
                    + "$4\r\n"
                    + "PING\r\n"
                    + "*3\r\n"
                    + "$3\r\n"
                    + "SET\r\n"
                    + "$10\r\n"
                    + "0123456789\r\n"
                    + "$1\r\n"
                    + "v\r\n"
                    + "*2\r\n"
                    + "$3\r\n"
                    + "GET\r\n"
                    + "$5\r\n"
                    + "hal";

    @Test
    void itFindsTheFirstArgumentsOfWholeRequests() {
        List<String> found = new ArrayList<>();
        int requests =
                PipelineLookahead.scan(
                        PIPELINE.getBytes(ISO_8859_1),
                        0,
                        PIPELINE.length(),
                        9,
                        (word, bytes, offset, length) ->
                                found.add(
                                        word
                                                + ":"
                                                + new String(bytes, offset, length, ISO_8859_1)));
        assertThat(requests).isEqualTo(3);
        assertThat(found).containsExactly("1:a", "1:0123456789", "2:v");
    }

    @Test
    void onBadInputItStaysWithinTheBufferAndItsCount() {
        Random random = new Random(5);
        for (int i = 0; i < 20_000; i++) {
            byte[] bytes =
                    PIPELINE.substring(0, 1 + random.nextInt(PIPELINE.length()))
                            .getBytes(ISO_8859_1);
            bytes[random.nextInt(bytes.length)] = (byte) "*$\r\n-09x".charAt(random.nextInt(8));
            List<Integer> ends = new ArrayList<>();
            PipelineLookahead.scan(
                    bytes, 0, bytes.length, 2, (_, _, offset, length) -> ends.add(offset + length));
            assertThat(ends)
                    .hasSizeLessThanOrEqualTo(2 * PipelineLookahead.LAST_WORD)
                    .allMatch(end -> end <= bytes.length);
        }
    }
}
