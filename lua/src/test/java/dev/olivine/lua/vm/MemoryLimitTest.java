package dev.olivine.lua.vm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever a script keeps counts against its limit, and its garbage does not. */
class MemoryLimitTest {
    private static final int LIMIT_BYTES = 4 << 20;

    private final TestInterpreter lua = new TestInterpreter().withMemory(LIMIT_BYTES);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local s = 'x' while true do s = s .. s end",
                "local t = {} while true do t[#t + 1] = 1.5 end",
                "local t = {} for i = 1, 1e9 do t[-i] = true end",
                "local t while true do t = {t} end",
                "local t = {} while true do t = setmetatable({}, t) end",
                "local f while true do local g = f f = function() return g end end",
                "local t = {} while true do t[#t + 1] = loadstring('return 1') or error('not enough"
                        + " memory', 0) end",
                "local t = {} while true do t[#t + 1] = ('x'):rep(1e4):gmatch('.') end",
                "local t = {} while true do t[#t + 1] = coroutine.wrap(function() end) end",
                "local function f() local s = ('x'):rep(1e4) return #s + f() end f()",
                "local function f(...) return f(1, 2, 3, 4, 5, 6, 7, 8, 9, ...) + 1 end f()",
                "local function f() local t = {{('x'):rep(1e5)}, {}}"
                        + " table.sort(t, function(a, b) t[1], t[2], a, b = nil f() end) end f()",
                "local function f(s) s = nil return error(select(2, pcall(f, ('x'):rep(1e5))), 0)"
                        + " end f()",
                "local function f() return (('x'):rep(5e4) .. 'y'):gsub('y', f) end f()"
            })
    void aScriptThatKeepsGrowingGetsAnError(String source) {
        assertThat(lua.run(source)).isEqualTo("error: not enough memory");
        assertThat(lua.run("return #('x'):rep(3e6)")).isEqualTo("3000000");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "for i = 1, 100 do local s = ('x'):rep(3e6) end",
                "local s = ('x'):rep(3e6) s = nil local t = ('y'):rep(3e6)",
                "local t = {} for i = 1, 100 do local k = i .. ('x'):rep(1e6) t[k] = 1 t[k] = nil"
                        + " end",
                "local function f() local s = ('x'):rep(3e6) end f() local t = {('y'):rep(3e6)}",
                "for i = 1, 1e5 do local t = {i, {}} t.self = t end",
                "local s, t = ('x'):rep(1e6), {} for i = 1, 1000 do t[i] = s end",
                "local t = setmetatable({}, {__mode = 'v'}) for i = 1, 100 do t[i] ="
                        + " {('x'):rep(1e6)} end"
            })
    void garbageAndSharedValuesDoNotAddUp(String source) {
        assertThat(lua.run(source + " return 'fits'")).isEqualTo("fits");
    }

    @Test
    void aScriptCanCatchTheErrorAndGoOn() {
        assertThat(
                        lua.run(
                                "local ok, why = pcall(string.rep, 'x', 5e6) return ok, why,"
                                        + " #('x'):rep(1e6)"))
                .isEqualTo("false not enough memory 1000000");
    }

    /** The table has its slots already, so nothing but the messages takes memory. */
    @ParameterizedTest
    @ValueSource(strings = {"pcall(failing)", "loadstring(malformed)"})
    void errorMessagesAreChargedAsTheyAreMade(String failure) {
        String source =
                """
                local failing, malformed = loadstring('return ' .. ('x'):rep(1000)), ('1'):rep(1000) .. 'x'
                local t = {('x'):rep(300):byte(1, -1)}
                collectgarbage()
                local before = collectgarbage('count')
                for i = 1, #t do t[i] = select(2, %s) end
                return collectgarbage('count') - before > 300
                """
                        .formatted(failure);
        assertThat(lua.run(source)).isEqualTo("true");
    }

    @Test
    void aLongListCountsInEachJavaFunctionThatPassesItOn() {
        String source =
                "return select(-1, pcall(%s type, ('x'):rep(7000):byte(1, -1)))"
                        .formatted("pcall, ".repeat(150));

        assertThat(lua.run(source)).isEqualTo("not enough memory");
    }

    @Test
    void aLongListIsNotLeftInEachFunctionThatReturnsIt() {
        String source =
                """
                local function f(n) if n == 0 then return ('x'):rep(7000):byte(1, -1) end return 1, f(n - 1) end
                f(1000)
                return collectgarbage('count') < 5000
                """;
        assertThat(lua.run(source)).isEqualTo("true");
    }

    @Test
    void aWeakTableLosesOnlyUnreachableObjects() {
        String source =
                """
                local kept, t = {}, setmetatable({}, {__mode = 'kv'})
                t[1], t[2], t[3], t[kept], t[{}] = kept, {}, 'a' .. 'b', 1, 2
                collectgarbage()
                local entries = 0
                for _ in pairs(t) do entries = entries + 1 end
                return t[1] == kept, t[2], t[3], t[kept], entries
                """;
        assertThat(lua.run(source)).isEqualTo("true nil ab 1 3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"{}", "n .. n", "-n .. -n", "function() end"})
    void aValueThatWasOnlyTestedIsNotKeptAlive(String garbage) {
        String source =
                ("local n, weak = 1, setmetatable({{}}, {__mode = 'v'}) while weak[1] do local x ="
                                + " %s end return n")
                        .formatted(garbage);

        assertThat(lua.stoppingAfter(1000).run(source)).isEqualTo("1");
    }

    @Test
    void aTraversalGoesOnFromARemovedKeyAfterACollection() {
        String source =
                """
                local t, visited = {}, 0
                for i = 1, 50 do t['key' .. i], t[{}] = i, i end
                for k in pairs(t) do t[k] = nil collectgarbage() visited = visited + 1 end
                return visited
                """;
        assertThat(lua.run(source)).isEqualTo("100");
    }
}
