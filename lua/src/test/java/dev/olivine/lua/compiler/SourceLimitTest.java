package dev.olivine.lua.compiler;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Long and deep sources. */
class SourceLimitTest {
    private static final int REPEATS = 50_000;

    private final TestInterpreter lua = new TestInterpreter();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    local a = 1 return a                                   | +a            | ''                   | 50001
                    local t = {n = 1} t.t = t return t                     | .t            | .n                   | 1
                    local function f() return f end return f               | ()            | == f                 | true
                    local t = {} function t:m() return self end return t   | :m()          | == t                 | true
                    local a = false return a                               | ' or a'       | ' or 2'              | 2
                    local a = true return a                                | == a          | ''                   | true
                    local a = 0 if a > 0 then                              | ' elseif a > 0 then' | ' else return 3 end' | 3
                    return #{                                              | 1,            | }                    | 50000
                    local a = 0 while true do                              | ' a = a + 1 if a < 0 then break end' | ' return a end' | 50000
                    """)
    void aChainOfAnyLengthCompiles(String start, String link, String end, String result) {
        assertThat(lua.run(start + link.repeat(REPEATS) + end)).isEqualTo(result);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    'return ' | (             | 1 | )
                    'return ' | {             | 1 | }
                    'return ' | 'not '        | 1 | ''
                    'return ' | '1 .. '       | 1 | ''
                    ''        | 'do '         | '' | ' end'
                    ''        | 'function f() ' | '' | ' end'
                    """)
    void nestingEndsAt200Levels(String start, String opener, String middle, String closer) {
        assertThat(
                        lua.withWritableGlobals()
                                .run(start + opener.repeat(190) + middle + closer.repeat(190)))
                .doesNotStartWith("error");
        assertThat(lua.run(start + opener.repeat(201) + middle + closer.repeat(201)))
                .isEqualTo("error: script:1: chunk has too many syntax levels");
    }

    @Test
    void aFunctionHasAtMost200VariablesAnd60Upvalues() {
        assertThat(
                        lua.run(
                                "local "
                                        + names(200)
                                        + " return function() return "
                                        + names(60)
                                        + " end"))
                .doesNotStartWith("error");
        assertThat(lua.run("local " + names(201)))
                .isEqualTo("error: script:1: main function has more than 200 local variables");
        assertThat(
                        lua.run(
                                "local "
                                        + names(61)
                                        + " return function() return "
                                        + names(61)
                                        + " end"))
                .isEqualTo("error: script:1: function at line 1 has more than 60 upvalues");
    }

    @Test
    void aListHasAboutAThousandValues() {
        assertThat(lua.run("return select('#'" + ", 1".repeat(990) + ")")).isEqualTo("990");
        assertThat(lua.run("return select('#'" + ", 1".repeat(1010) + ")"))
                .isEqualTo("error: script:1: function or expression too complex");
    }

    @Test
    void aSourceHasAtMostFourMegabytes() {
        String longest = "return 1" + " ".repeat(LuaCompiler.MAX_SOURCE_BYTES - 8);

        assertThat(lua.run(longest)).isEqualTo("1");
        assertThat(lua.run(longest + " ")).isEqualTo("error: a source cannot be longer than 4 MB");
    }

    @Test
    void compilingCountsAsMemoryOnlyWhileItLasts() {
        lua.withMemory(2 << 20);

        assertThat(lua.run("local a = 1 return a" + "+a".repeat(REPEATS)))
                .isEqualTo("error: not enough memory");
        assertThat(lua.run("return #('x'):rep(1.5e6)")).isEqualTo("1500000");
    }

    private static String names(int count) {
        return IntStream.range(0, count).mapToObj(i -> "v" + i).collect(Collectors.joining(", "));
    }
}
