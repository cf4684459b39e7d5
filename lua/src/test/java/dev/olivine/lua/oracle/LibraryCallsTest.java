package dev.olivine.lua.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** The standard library gives PUC Lua's results and errors, for seeded random arguments. */
class LibraryCallsTest {
    private static final int SEED = Integer.getInteger("seed", 1);

    @ParameterizedTest
    @CsvSource({
        "numerals, 5000",
        "format, 10000",
        "patterns, 5000",
        "strings, 1000",
        "tables, 300",
        "math, 500"
    })
    void callsGiveWhatTheyGiveInPucLua(String subject, int count) throws IOException {
        String source =
                "local subject, seed, count = '%s', %s, %s ".formatted(subject, SEED, count)
                        + calls();
        List<String> expected;
        try (PucLua reference = new PucLua()) {
            expected = reference.run(source).lines().toList();
        }

        List<String> actual = new TestInterpreter().run(source).lines().toList();

        for (int i = 0; i < Math.min(expected.size(), actual.size()); i++) {
            assertThat(actual.get(i)).isEqualTo(expected.get(i));
        }
        assertThat(actual.size()).isEqualTo(expected.size()).isGreaterThanOrEqualTo(count);
    }

    private static String calls() throws IOException {
        try (InputStream in = LibraryCallsTest.class.getResourceAsStream("library-calls.lua")) {
            return new String(in.readAllBytes(), ISO_8859_1);
        }
    }
}
