package dev.olivine.lua.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One call of a library function can be stopped, and stays within the script's memory. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LibraryBoundsTest {
    /** Making an 8 MB string takes fewer polls than this, and a pass over it takes more. */
    private static final int POLLS = 40;

    private static final String LONG_STRING = "local s = ('a'):rep(8e6) ";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s:upper()",
                "s:reverse()",
                "s:find('b', 1, true)",
                "s:find('%d')",
                "s:find('^a*$')",
                "s:find('^.*b')",
                "s:find('^.-b')",
                "s:find('^%bab')",
                "s:gsub('', '')",
                "string.gsub('a', 'a', s)",
                "string.match('', s)",
                "string.match('', '[' .. s)",
                "string.format(s)",
                "string.format('%q', s)",
                "tonumber(s, 16)",
                "tonumber('0x' .. s)",
                "s:sub(1, 40):find(('a*'):rep(20) .. 'b')",
                "table.insert({}, -2^31, 1)",
                "local t = {s:byte(1, 7000)} for i = 1, 5 do table.sort(t) end"
            })
    void aLongCallIsStopped(String source) {
        assertThat(new TestInterpreter().stoppingAfter(POLLS).run(LONG_STRING)).isEmpty();
        assertThatThrownBy(
                        () -> new TestInterpreter().stoppingAfter(POLLS).run(LONG_STRING + source))
                .isInstanceOf(TestInterpreter.Stopped.class);
    }

    @Test
    void aPlainSearchOfRepetitiveTextTakesLinearWork() {
        String source =
                """
                local half = ('a'):rep(1e5)
                local wanted = half .. 'b' .. half
                return half:rep(20):find(wanted), (half:rep(20) .. wanted .. 'a'):find(wanted)
                """;

        assertThat(new TestInterpreter().stoppingAfter(500).run(source))
                .isEqualTo("nil 2000001 2200001");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "s:rep(100)",
                "s:gsub('a', s)",
                "s:gsub('.*', ('%0'):rep(100))",
                "s:match(s:rep(4))",
                "s:match(('[a]'):rep(1e5))",
                "local t = {} for i = 1, 100 do t[i] = s end table.concat(t)",
                "local t = {} for i = 1, 100 do t[i] = s end; ('%s'):rep(100):format(unpack(t))",
                "local t = {} for i = 1, 100 do t[i] = s:upper():gmatch('.') end",
                "local t = {} for i = 1, 100 do t[i] = s:sub(i) end"
            })
    void aLargeResultIsRefusedAndItsMemoryComesBack(String source) {
        TestInterpreter lua = new TestInterpreter().withMemory(8 << 20);

        assertThat(lua.run("local s = ('a'):rep(2e5) " + source))
                .isEqualTo("error: not enough memory");
        assertThat(lua.run("return #('a'):rep(7e6)")).isEqualTo("7000000");
    }
}
