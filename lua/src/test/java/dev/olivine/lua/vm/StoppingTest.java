package dev.olivine.lua.vm;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @Test
    void aStoppedScriptSaysWhereItWas() {
        TestInterpreter lua = new TestInterpreter().stoppingAfter(POLLS);

        assertThatThrownBy(() -> lua.run("local n = 0\n\nwhile true do end"))
                .isInstanceOf(TestInterpreter.Stopped.class);
        assertThat(lua.lua().errorLine()).isEqualTo(new Lua.SourceLine("@script", 3));
    }
}
