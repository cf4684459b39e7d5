package dev.olivine.lua.vm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One use of an instruction meets its plain case first, and then others. */
class PlainCasesTest {
    @ParameterizedTest
    @CsvSource(
            delimiterString = "=>",
            quoteCharacter = '"',
            textBlock =
                    """
                    local C = {m = function() return 1 end} C.__index = C \
                    local o = setmetatable({}, C) local function f() return o:m() end \
                    local a, b = f(), f() o.m = function() return 2 end local c = f() o.m = nil \
                    C.__index = function() return function() return 3 end end \
                    return a, b, c, f() => 1 1 2 3
                    local function f(x) local n = tonumber(x) return n end \
                    return f('12'), 1 / f('-0'), f('1e2'), f('-'), f(''), f('9007199254740993') \
                    => 12 -inf 100 nil nil 9.007199254741e+15
                    local function f(g, x) local y = g(x) return y end \
                    return f(math.floor, '-7'), f(math.floor, 2.5), f(math.sqrt, -1), f(type, 1) \
                    => -7 2 -nan number
                    local n = 1 local function bump() n = n + 1 return n end \
                    return table.concat({(function(...) return ... end)(n, bump(), n, 4, 5, bump())}) \
                    => 122453
                    local function f(a, b, c) if c == 0 then return a, b end return f(b, a, c - 1) end \
                    return f(1, 2, 3) => 2 1
                    local t = {1, 2} t[4] = 4 t[3] = 3 local sum = 0 \
                    for _, v in ipairs(t) do sum = sum + v end return sum => 10
                    return (('ab'):gsub('.', function(c) return ('<%s>'):format(c) end)) => <a><b>
                    """)
    void theResultIsTheSameInterpretedAndCompiled(String source, String results) {
        assertThat(new TestInterpreter().run(source)).isEqualTo(results);
        assertThat(new TestInterpreter().compilingAtOnce().run(source)).isEqualTo(results);
    }
}
