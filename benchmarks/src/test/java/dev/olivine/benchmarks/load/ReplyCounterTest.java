package dev.olivine.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

class ReplyCounterTest {
    private static final List<String> EMPTY =
            List.of("$-1\r\n", "*-1\r\n", "*0\r\n", "_\r\n", "%0\r\n", "~0\r\n");

    private static final List<String> FULL =
            List.of(
                    "+OK\r\n",
                    ":-12\r\n",
                    "$0\r\n\r\n",
                    "$12\r\n-ERR\r\n*2\r\n\r\n\r\n",
                    "*3\r\n$-1\r\n*2\r\n:1\r\n*0\r\n$1\r\na\r\n",
                    "%2\r\n+a\r\n,-1.5e3\r\n+b\r\n~2\r\n#t\r\n_\r\n",
                    "=7\r\ntxt:a\r\n\r\n",
                    "(123456789012345678901234567890\r\n",
                    ">2\r\n+message\r\n$2\r\nhi\r\n");

    private final ReplyCounter counter = new ReplyCounter();

    @Test
    void aReplyCountsAtItsLastByteAndNoSooner() throws IOException {
        for (List<String> replies : List.of(FULL, EMPTY)) {
            for (String reply : replies) {
                for (int at = 0; at < reply.length(); at++) {
                    assertThat(count(reply.substring(at, at + 1)))
                            .as("%s at %d", reply, at)
                            .isEqualTo(at == reply.length() - 1 ? 1 : 0);
                }
            }
        }
    }

    @Test
    void theCountIsTheSameWhereverTheStreamIsCut() throws IOException {
        String stream = String.join("", FULL) + String.join("", EMPTY);
        for (int cut = 0; cut <= stream.length(); cut++) {
            assertThat(count(stream.substring(0, cut)) + count(stream.substring(cut)))
                    .isEqualTo(FULL.size() + EMPTY.size());
        }
    }

    @Test
    void onlyWholeRepliesCountAsEmpty() throws IOException {
        count(String.join("", FULL) + String.join("", EMPTY));
        assertThat(counter.emptyReplies()).isEqualTo(EMPTY.size());
    }

    @Test
    void anErrorInsideATransactionFailsWithItsText() throws IOException {
        count("*2\r\n+OK\r\n-WRONGTYPE not a ");
        assertThatIOException()
                .isThrownBy(() -> count("list\r\n"))
                .withMessage("error reply: WRONGTYPE not a list");
    }

    @Test
    void whatIsNotRespIsRefused() {
        assertThatIOException().isThrownBy(() -> count("HTTP/1.1 400\r\n"));
    }

    private int count(String bytes) throws IOException {
        return counter.count(ByteBuffer.wrap(bytes.getBytes(ISO_8859_1)));
    }
}
