package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.aof.Manifest.ManifestPart;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

class ManifestTest {
    private static final ManifestPart BASE = new ManifestPart("a.1.base.rdb", 1);
    private static final ManifestPart INCREMENT = new ManifestPart("a.3.incr.aof", 3);

    @Test
    void itIsWrittenAsRedisWritesIt() {
        assertThat(new Manifest(BASE, List.of(INCREMENT)).toBytes())
                .asString(ISO_8859_1)
                .isEqualTo("file a.1.base.rdb seq 1 type b\nfile a.3.incr.aof seq 3 type i\n");
    }

    @Test
    void itKeepsOddNamesAndSkipsCommentsAndHistory() throws IOException {
        Manifest manifest =
                new Manifest(
                        new ManifestPart("a \"b\".1.base.rdb", 1),
                        List.of(new ManifestPart("é.1.incr.aof", 1)));
        String text =
                "# note\r\n\nfile old seq 9 type h\n" + new String(manifest.toBytes(), ISO_8859_1);

        assertThat(parse(text)).isEqualTo(manifest);
    }

    @Test
    void itsFirstFilesCountTheBaseOnlyIfThereIsOne() {
        List<ManifestPart> increments = List.of(INCREMENT, new ManifestPart("a.4.incr.aof", 4));

        assertThat(new Manifest(BASE, increments).first(2))
                .isEqualTo(new Manifest(BASE, List.of(INCREMENT)));
        assertThat(new Manifest(null, increments).first(2).highestSequence()).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "file ../x seq 1 type b|at offset 0: expected",
                "file a seq 1 type b;file b seq x type i|at offset 20: expected",
                "file \"a seq 1 type b|a quote is not closed",
                "file a seq 1 type b;file b seq 2 type b|at most one base",
                "file a seq 1 type h|it must list a file"
            })
    void oneThatIsMalformedIsRefusedWithThePlace(String lines, String error) {
        assertThatThrownBy(() -> parse(lines.replace(';', '\n'))).hasMessageContaining(error);
    }

    private static Manifest parse(String text) throws IOException {
        return Manifest.parse(Path.of("manifest"), text.getBytes(ISO_8859_1));
    }
}
