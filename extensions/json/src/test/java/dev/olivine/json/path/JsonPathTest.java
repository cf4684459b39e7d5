package dev.olivine.json.path;

import static dev.olivine.json.RandomJson.parse;
import static dev.olivine.json.RandomJson.text;
import static dev.olivine.json.RandomJson.utf8;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.json.RandomJson;
import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonValue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

class JsonPathTest {
    private static final JsonValue DOCUMENT =
            parse(
                    """
                    {"a":[0,1,2,3],"b":{"a":4,"c d":5,"é":6,"\\"\\\\":7},"max":2,
                     "p":[{"n":"ab","v":1},{"n":"Bc","v":2.0,"t":[1]},{"v":null}]}\
                    """);

    private static final String CASES =
            """
            .b.a => [4] => true
            b["c d"] => [5] => true
            $.b['"\\\\'] => [7] => true
            $..a => [[0,1,2,3],4] => true
            $.a[-1,0,9,-9] => [3,0,0] => true
            $.a[1:] => [1,2,3] => true
            $.a.[:-1:2] => [0,2] => true
            $.b.* => [4,5,6,7] => true
            $.a[?(@ >= $.max)] => [2,3] => true
            $.p[?@.v==2].n => ["Bc"] => true
            $.p[?(@.t || @.v == null && @.n != "x")].v => [2.0,null] => true
            $.p[?(@.n < 'a')].n => ["Bc"] => true
            $.p[?(@.x == @.y)] => [] => true
            $.p[?(@.* == "ab")].v => [1] => true
            $.p[?(@.n =~ "(?i)^b")].n => ["Bc"] => false
            $.p[?(@.n =~ "(")] => [] => false
            $.b.é => [6] => false
            $.b["\\u00e9"] => [6] => false
            $.a[::-2] => [3,1] => false
            $.a[0,2:] => [0,2,3] => false
            $.p[?!(@.n)].v => [null] => false
            $.p[?length(@) == 3 && count(@.t[*]) == 1 && value(@..n) == "Bc"].v => [2.0] => false
            $.p[?match(@.n, 'a') || search(@.n, 'c')].n => ["Bc"] => false
            """;

    @ParameterizedTest
    @CsvSource(delimiterString = " => ", quoteCharacter = '`', textBlock = CASES)
    void aPathSelectsItsValuesAndKnowsWhetherRedisTakesIt(
            String path, String values, boolean isPortable) {
        JsonPath compiled = JsonPath.compile(utf8(path));
        assertThat(
                        compiled.select(DOCUMENT).stream()
                                .map(RandomJson::text)
                                .collect(Collectors.joining(",", "[", "]")))
                .isEqualTo(values);
        assertThat(compiled.isPortable()).isEqualTo(isPortable);
    }

    @Test
    void aDamagedPathIsRefusedOrSelectsPlacesThatPlainPathsFindAgain() {
        RandomJson random = new RandomJson(new Random(1));
        String[] paths =
                CASES.lines().map(line -> line.split(" => ", -1)[0]).toArray(String[]::new);
        int matches = 0;
        for (int i = 0; i < 50_000; i++) {
            JsonPath path;
            try {
                path =
                        JsonPath.compile(
                                random.damaged(
                                        random.pick(paths).getBytes(UTF_8), "$@.*[]()?:,'\"\\!-1"));
            } catch (JsonException e) {
                assertThat(e).hasMessageStartingWith("Error occurred at position ");
                continue;
            }
            for (JsonMatch match : path.locate(DOCUMENT, true, JsonBuilder.UNMETERED)) {
                JsonPath plain = JsonPath.compile(match.toPath());
                assertThat(plain.isPortable()).isTrue();
                assertThat(plain.select(DOCUMENT))
                        .map(RandomJson::text)
                        .containsExactly(text(match.value()));
                matches++;
            }
        }
        assertThat(matches).isGreaterThan(1_000);
    }

    @Test
    void aPathThatIsTooLargeOrTooSlowIsRefused() {
        JsonValue deep = parse("[".repeat(120) + "\"" + "a".repeat(5_000) + "\"" + "]".repeat(120));
        Map.of(
                        "$" + ".a".repeat(40_000),
                        "at most 65536 bytes",
                        "$" + "[?@".repeat(9),
                        "at most 8 deep",
                        "$[?" + "(".repeat(65),
                        "at most 64 deep",
                        "$" + "..*".repeat(9) + ".a",
                        "steps in this document",
                        "$" + "[0,0]".repeat(40),
                        "values in this document",
                        "$..[?@ =~ '((a{999}){999}){999}']",
                        "repeats are too large")
                .forEach(
                        (path, error) ->
                                assertThatThrownBy(() -> JsonPath.compile(utf8(path)).select(deep))
                                        .hasMessageContaining(error));
        assertThat(JsonPath.compile(utf8("$..[?@ =~ '(a|aa)+b']")).select(deep)).isEmpty();
    }

    @Test
    void aPathThatOverflowsTheStackIsRefused() {
        JsonValue deep = parse("[".repeat(127) + "\"a\"" + "]".repeat(127));
        String text = "@ =~ '" + "^{1000}".repeat(4) + "'";
        for (int filters = 0; filters < 8; filters++) {
            text = "$" + "[0]".repeat(126) + "[?" + text + "]";
        }
        JsonPath path = JsonPath.compile(utf8(text));
        FutureTask<?> selection = new FutureTask<>(() -> path.select(deep));
        Thread.ofPlatform().stackSize(160 << 10).start(selection);
        assertThatThrownBy(selection::get).cause().hasMessageContaining("recurses too deeply");
    }
}
