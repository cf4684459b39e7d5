package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Random;

class InlineSyntaxTest {
    @Test
    void quotesAndEscapesFollowValkey() throws Exception {
        assertThat(split("\"a\\x41\\n\\q\" 'b\\'\\n' c\"d e\"f \"\" \"\\xZ\""))
                .containsExactly("aA\nq", "b'\\n", "cd ef", "", "xZ");
    }

    @Test
    void anyWordSurvivesQuoting() throws Exception {
        Random random = new Random(3);
        for (int i = 0; i < 2000; i++) {
            byte[] word = new byte[random.nextInt(5)];
            random.nextBytes(word);
            assertThat(split(InlineSyntax.quote(word)))
                    .containsExactly(new String(word, ISO_8859_1));
        }
    }

    private static List<String> split(String line) throws ProtocolException {
        return InlineSyntax.split(line.getBytes(ISO_8859_1), 0, line.length()).stream()
                .map(word -> new String(word, ISO_8859_1))
                .toList();
    }
}
