package dev.olivine.storage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Random;

class GlobTest {
    @Test
    void patternsMatchWhatTheirRegularExpressionsMatch() {
        List<String> globs = List.of("a", "b", "*", "?", "[ab]", "[^a]", "[c-b]", "\\*");
        List<String> regexes = List.of("a", "b", ".*", ".", "[ab]", "[^a]", "[b-c]", "\\*");
        Random random = new Random(7);
        for (int i = 0; i < 20_000; i++) {
            StringBuilder glob = new StringBuilder();
            StringBuilder regex = new StringBuilder();
            random.ints(random.nextInt(6), 0, globs.size())
                    .forEach(
                            element -> {
                                glob.append(globs.get(element));
                                regex.append(regexes.get(element));
                            });
            StringBuilder text = new StringBuilder();
            random.ints(1L + random.nextInt(5), 0, 4)
                    .forEach(letter -> text.append("abc*".charAt(letter)));
            assertThat(matches(glob.toString(), text.toString()))
                    .as("%s on %s", glob, text)
                    .isEqualTo(text.toString().matches(regex.toString()));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "[ab, b, true",
        "[, [, false",
        "a\\, a\\, true",
        "[!b], !, true",
        "[\\]], ], true",
        "*, '', true",
        "?, '', false"
    })
    void oddPatternsMeanWhatTheyMeanToRedis(String pattern, String text, boolean expected) {
        assertThat(matches(pattern, text)).isEqualTo(expected);
    }

    @Test
    void manyStarsDoNotMultiplyTheWork() {
        assertThat(matches("a*".repeat(900) + "b", "a".repeat(50_000))).isFalse();
    }

    @Test
    void aPatternWithOverAThousandRunsOfStarsMatchesNothing() {
        assertThat(matches("**a".repeat(1000) + "**", "a".repeat(3000))).isTrue();
        assertThat(matches("*a".repeat(1001), "a".repeat(3000))).isFalse();
    }

    private static boolean matches(String pattern, String text) {
        return Glob.matches(Bytes.of(pattern), Bytes.of(text));
    }
}
