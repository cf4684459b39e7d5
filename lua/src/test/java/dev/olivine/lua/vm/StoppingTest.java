package dev.olivine.lua.vm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.stream.Stream;

/** Every long computation polls, and no script can catch being stopped. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoppingTest {
    private static final int POLLS = 100;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "while true do end",
                "repeat until false",
                "for i = 1, 1 / 0 do end",
                "for _ in type, 1 do end",
                "local function f() return f() end f()",
                "while true do pcall(function() while true do end end) end",
                "while true do xpcall(function() while true do end end, function() end) end",
                "while true do coroutine.resume(coroutine.create(function() while true do end end))"
                        + " end",
                "local function f(n) if n > 0 then f(n - 1) f(n - 1) end end f(100)",
                "load(function() return ' ' end)"
            })
    void anEndlessScriptIsStopped(String source) {
        for (TestInterpreter lua :
                new TestInterpreter[] {
                    new TestInterpreter(), new TestInterpreter().compilingAtOnce()
                }) {
            assertThatThrownBy(() -> lua.stoppingAfter(POLLS).run(source))
                    .isInstanceOf(TestInterpreter.Stopped.class);
            assertThat(lua.stoppingAfter(POLLS).run("return 1")).isEqualTo("1");
        }
    }

    /** Each loop has too few turns to poll by itself. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "local a, b = ('x'):rep(1e6), ('x'):rep(1e6) for i = 1, 1000 do local _ = a == b"
                        + " end",
                "local a, b = ('x'):rep(1e6), ('x'):rep(1e6) for i = 1, 1000 do local _ = a < b"
                        + " end",
                "local a = ('x'):rep(1e6) for i = 1, 1000 do local _ = a .. 'y' end",
                "local a = (' '):rep(1e5) .. 1 for i = 1, 1000 do local _ = a + 1 end",
                "local t = {} for i = 1, 2e4 do t[-i] = i end for k in pairs(t) do t[k] = nil end"
                        + " for i = 1, 1000 do next(t) end",
                "local function f(...) for i = 1, 1000 do local _ = select('#', ...) end end"
                        + " f(('x'):rep(7000):byte(1, -1))"
            })
    void workOnLargeValuesCounts(String source) {
        assertThatThrownBy(() -> new TestInterpreter().stoppingAfter(POLLS).run(source))
                .isInstanceOf(TestInterpreter.Stopped.class);
    }

    /** Each is a function with few turns and calls, each of which takes long. */
    static Stream<String> slowFunctions() {
        String additions = "a = a + 1 ".repeat(200);
        return Stream.of(
                "local a = 1 for i = 1, 1000 do " + additions.repeat(20) + "end",
                "local a = 1 for i = 1, 2e4 do " + additions + "end",
                "local function f(n) if n > 0 then f(n - 1) end local a = 1 "
                        + additions.repeat(20)
                        + "end f(1000)",
                "local t = {} for i = 1, 90 do t = setmetatable({}, {__index = t}) end"
                        + " for i = 1, 1e4 do local _ = t.x end",
                "local function f(n) if n > 0 then f(n - 1) else"
                        + " for i = 1, 1000 do pcall(error, 'x', 1000) end end end f(1000)",
                "local function f(...) for i = 1, 1000 do math.max(...) end end"
                        + " f(('x'):rep(7000):byte(1, -1))",
                "loadstring(('a = b.c '):rep(1e5))");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("slowFunctions")
    void workBetweenTwoTurnsCounts(String source) {
        for (TestInterpreter lua :
                List.of(new TestInterpreter(), new TestInterpreter().compilingAtOnce())) {
            assertThatThrownBy(() -> lua.stoppingAfter(POLLS).run(source))
                    .isInstanceOf(TestInterpreter.Stopped.class);
        }
    }

    /** A function library keeps its variables, so its next call finds what a stopped one left. */
    @Test
    void whatOutlastsAStoppedScriptIsWhole() {
        TestInterpreter lua = new TestInterpreter().withWritableGlobals().withConstantCensus();
        String growing =
                """
                t, n, worker = {}, 0, coroutine.wrap(function() while true do coroutine.yield({}) end end)
                while true do t[n + 1], t['key' .. n + 1], t[-n - 1] = n, n, n n = n + 1 worker() end
                """;
        String checking =
                """
                local entries = 0
                for _ in pairs(t) do entries = entries + 1 end
                for i = 1, n do assert(t[i] == i - 1 and t['key' .. i] == i - 1 and t[-i] == i - 1) end
                local ok, why = pcall(worker)
                assert(ok or why == 'cannot resume dead coroutine', why)
                return entries - 3 * n <= 3 and #t - n <= 1
                """;
        for (int polls = 20; polls < 200; polls += 3) {
            lua.stoppingAfter(polls);
            assertThatThrownBy(() -> lua.run(growing)).isInstanceOf(TestInterpreter.Stopped.class);
            assertThat(lua.stoppingAfter(Long.MAX_VALUE).run(checking)).isEqualTo("true");
        }
    }

    @Test
    void aStoppedScriptSaysWhereItWas() {
        TestInterpreter lua = new TestInterpreter().stoppingAfter(POLLS);

        assertThatThrownBy(() -> lua.run("local n = 0\n\nwhile true do end"))
                .isInstanceOf(TestInterpreter.Stopped.class);
        assertThat(lua.lua().errorLine()).isEqualTo(new Lua.SourceLine("@script", 3));
    }
}
