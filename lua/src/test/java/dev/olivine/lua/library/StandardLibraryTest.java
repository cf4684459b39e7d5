package dev.olivine.lua.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;

/** What a comparison with stock Lua cannot show: Redis's changes, the sandbox, and the limits. */
class StandardLibraryTest {
    @ParameterizedTest
    @CsvFileSource(resources = "examples.txt", delimiterString = "=>", quoteCharacter = '`')
    void aScriptGivesItsResult(String source, String result) {
        assertThat(new TestInterpreter().run(source)).isEqualTo(result);
        assertThat(new TestInterpreter().withConstantCensus().run(source)).isEqualTo(result);
    }

    @Test
    void tostringTellsManyTablesApart() {
        String source =
                """
                local seen = {}
                for i = 1, 1e5 do
                  local t = {}
                  assert(not seen[tostring(t)] and tostring(t) == tostring(t))
                  seen[tostring(t)] = t
                end
                return next(seen):find('^table: 0x%x+$')
                """;

        assertThat(new TestInterpreter().run(source)).isEqualTo("1 21");
    }
}
