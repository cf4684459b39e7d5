package dev.olivine.lua.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodecLimitsTest {
    private static final String PRELUDE =
            """
            local cycle, wide, big = {}, {}, string.rep('x', 1e6)
            cycle[1] = cycle
            for i = 1, 99 do wide[i] = wide end
            local lax = cjson.new()
            lax.encode_max_depth(2^31 - 1) lax.decode_max_depth(2^31 - 1)
            lax.encode_sparse_array(false, 0)
            """;

    private final TestInterpreter lua = CodecFixture.interpreter().withMemory(8 << 20);

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
                    """
                    cjson.encode(cycle) => excessive nesting (1001)
                    lax.encode(cycle) => excessive nesting (7998)
                    lax.encode{[2^31 - 1] = 1} => not enough memory
                    cjson.decode(string.rep('[', 1e6)) => too many nested data structures (1001)
                    lax.decode(string.rep('{"a":', 1e5)) => too many nested data structures (4000)
                    cjson.decode('[' .. string.rep('{},', 5e5)) => not enough memory
                    cjson.decode('{"a":[[' .. string.rep('"",', 5e5)) => not enough memory
                    cmsgpack.pack(wide) => not enough memory
                    cmsgpack.unpack(string.rep('\\145', 1e6)) => nested too deeply
                    cmsgpack.unpack(string.rep('\\1', 1e6)) => too many return values
                    cmsgpack.unpack(string.rep('\\129\\220\\39\\16' .. ('\\128'):rep(1e4), 50)) => not enough memory
                    struct.pack(('s'):rep(8), big, big, big, big, big, big, big, big) => not enough memory
                    struct.unpack(string.rep('b', 1e6), big) => too many results
                    struct.unpack('c2147483647', big, 2^40) => data string too short
                    """)
    void nestedOrHugeInputIsAnErrorThatLeavesNoMemoryHeld(String call, String problem) {
        assertThat(lua.run(PRELUDE + "return " + call)).startsWith("error: ").contains(problem);
        lua.lua().meter().collect();
        assertThat(lua.lua().meter().usedBytes()).isLessThan(100 * 1024);
    }

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
                    """
                    cjson.encode(text) => `` => x
                    cjson.encode(text) => `` => /
                    cjson.decode(text) => `` => ` `
                    cjson.decode(text) => " => x
                    cjson.decode(text) => " => \\\\
                    struct.size(text) => `` => x
                    struct.size(text) => i => 0
                    struct.unpack('s', text) => `` => x
                    """)
    void aLongRunOfOneByteCanBeStopped(String call, String start, String unit) {
        LuaString text = LuaString.of(start + unit.repeat(1 << 21));
        lua.lua().globals().define(LuaString.of("text"), text);
        assertThatThrownBy(() -> lua.stoppingAfter(4).run(call))
                .isInstanceOf(TestInterpreter.Stopped.class);
    }

    @Test
    void aWeakTableKeepsTheEntriesThatItsHeaderCounts() {
        String script =
                """
                local big, weak = string.rep('x', 1e5), setmetatable({}, {__mode = 'v'})
                for i = 1, 20 do weak['key' .. i] = {big} end
                local count = 0
                for _ in pairs(cmsgpack.unpack(cmsgpack.pack(weak))) do count = count + 1 end
                return count
                """;
        assertThat(lua.run(script)).isEqualTo("20");
    }
}
