package dev.olivine.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

class RateChartTest {
    private static final Path DOCS = Path.of("..", "docs", "performance");

    @Test
    void theManualsChartShowsTheManualsFigures() throws IOException {
        assertThat(Files.readString(DOCS.resolve("benchmarks.svg")))
                .as(
                        "bin/benchmark --chart docs/performance/benchmarks.md"
                                + " >docs/performance/benchmarks.svg")
                .isEqualToNormalizingNewlines(
                        RateChart.of(Files.readString(DOCS.resolve("benchmarks.md"))));
    }

    @Test
    void aRowsNameStaysText() throws IOException {
        String table =
                """
                | Work | Olivine | Valkey | Olivine / faster peer |
                | --- | --- | --- | --- |
                | <GET> & 100% | 30 (20-40) | 20 (20-20) | 1.50 |
                """;
        assertThat(RateChart.of(table)).contains(">&lt;GET> &amp; 100%</text>", ">1.50</text>");
    }

    @Test
    void aFileWithNoRatesIsRefused() {
        assertThatIOException()
                .isThrownBy(() -> RateChart.of("| Work | Olivine |\n| Idle, MB | 75 (74-76) |\n"))
                .withMessageContaining("found no table");
    }
}
