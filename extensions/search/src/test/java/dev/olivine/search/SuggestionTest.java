package dev.olivine.search;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class SuggestionTest {
    @Test
    void suggestionsAreRankedAndTheLastTakesTheKeyAlong() {
        try (SearchFixture server = new SearchFixture()) {
            assertThat(server.call("FT.SUGADD s Hello 2 PAYLOAD p")).isEqualTo("1");
            assertThat(server.call("FT.SUGADD s help 100")).isEqualTo("2");
            assertThat(server.call("FT.SUGADD s Hello 2 INCR")).isEqualTo("2");
            assertThat(server.call("FT.SUGGET s he WITHPAYLOADS"))
                    .isEqualTo("[help, null, Hello, p]");
            assertThat(server.call("FT.SUGGET s HEL MAX 1")).isEqualTo("[help]");
            assertThat(server.call("FT.SUGGET s he TRIM")).isEqualTo("[help]");
            assertThat(server.call("FT.SUGGET s hallo")).isEqualTo("[]");
            assertThat(server.call("FT.SUGGET s hallo FUZZY")).isEqualTo("[Hello]");
            assertThat(server.call("FT.SUGADD s x many")).isEqualTo("-ERR invalid score");
            assertThat(server.call("FT.SUGADD s", "x".repeat(256), 1)).contains("255 characters");
            assertThat(server.call("TYPE s")).isEqualTo("trietype0");
            assertThat(server.call("FT.SUGDEL s hello")).isEqualTo("0");
            assertThat(server.call("FT.SUGDEL s help")).isEqualTo("1");
            assertThat(server.call("FT.SUGGET s he WITHSCORES")).matches("\\[Hello, 2(\\.0)?]");
            server.call("FT.SUGDEL s Hello");
            assertThat(server.call("EXISTS s")).isEqualTo("0");
        }
    }

    @Test
    void fuzzyLookupAgreesWithAPatternOfEveryEdit() {
        Random random = new Random(18);
        Set<String> words = new TreeSet<>();
        try (SearchFixture server = new SearchFixture()) {
            Stream.generate(() -> word(random)).limit(300).forEach(words::add);
            words.forEach(word -> server.call("FT.SUGADD s", word, 1));
            for (int round = 0; round < 100; round++) {
                String prefix = word(random);
                String edits =
                        IntStream.range(0, prefix.length())
                                .mapToObj(
                                        i ->
                                                prefix.substring(0, i)
                                                        + ".?"
                                                        + prefix.charAt(i)
                                                        + prefix.substring(i + 1)
                                                        + "|"
                                                        + prefix.substring(0, i)
                                                        + ".?"
                                                        + prefix.substring(i + 1))
                                .collect(Collectors.joining("|", "(", ").*"));
                List<?> found = (List<?>) server.reply("FT.SUGGET s " + prefix + " FUZZY MAX 1000");
                assertThat(found.stream().map(String::valueOf).sorted().toList())
                        .as(prefix)
                        .isEqualTo(words.stream().filter(word -> word.matches(edits)).toList());
            }
        }
    }

    @Test
    void suggestionsAndDictionariesSurviveARestart(@TempDir Path directory) {
        try (SearchFixture server =
                new SearchFixture(
                        builder ->
                                builder.directory(directory).set("enable-debug-command", "yes"))) {
            server.call("FT.SUGADD s hello 1 PAYLOAD p");
            assertThat(server.call("FT.DICTADD words c a b a")).isEqualTo("3");
            assertThat(server.call("SAVE")).isEqualTo("OK");
            server.call("FT.SUGADD s help 5");
            assertThat(server.call("FT.DICTDEL words b z")).isEqualTo("1");
        }
        try (SearchFixture server =
                new SearchFixture(
                        builder ->
                                builder.directory(directory).set("enable-debug-command", "yes"))) {
            assertThat(server.call("DEBUG RELOAD")).isEqualTo("OK");
            assertThat(server.call("FT.SUGGET s h WITHPAYLOADS"))
                    .isEqualTo("[help, null, hello, p]");
            assertThat(server.call("FT.DICTDUMP words")).isEqualTo("[a, c]");
            server.call("FLUSHALL");
            assertThat(server.call("FT.DICTDUMP words")).isEqualTo("[]");
        }
    }

    private static String word(Random random) {
        return random.ints(1 + random.nextInt(6), 'a', 'e')
                .mapToObj(Character::toString)
                .collect(Collectors.joining());
    }
}
