package dev.olivine.lua.vm;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** How deep a script may go, whatever its Java stack. */
class DepthTest {
    /** The JVM rounds this up to the least that it allows. */
    private static final long TINY_STACK_BYTES = 1;

    private final TestInterpreter lua = new TestInterpreter();

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void luaCallsNestDeeplyOnATinyStack(boolean compiled) throws Exception {
        if (compiled) {
            lua.compilingAtOnce();
        }
        assertThat(
                        onTinyStack(
                                "local function f(n) if n == 0 then return 0 end return 1 + f(n -"
                                        + " 1) end return f(19000)"))
                .isEqualTo("19000");
    }

    @Test
    void endlessRecursionIsAnErrorThatCanBeCaught() throws Exception {
        assertThat(onTinyStack("local function f() return 1 + f() end return pcall(f)"))
                .isEqualTo("false script:1: stack overflow");
    }

    @Test
    void tailCallsTakeNoDepth() throws Exception {
        assertThat(
                        onTinyStack(
                                "local function f(n) if n > 0 then return f(n - 1) end return"
                                        + " 'done' end return f(1e5)"))
                .isEqualTo("done");
    }

    @Test
    void aCoroutineYieldsFromDeepInsideItself() throws Exception {
        String source =
                """
                local function f(n) if n == 0 then return coroutine.yield('deep') end return 1 + f(n - 1) end
                local resume = coroutine.wrap(f)
                return resume(5000), resume(1)
                """;
        assertThat(onTinyStack(source)).isEqualTo("deep 5001");
    }

    @Test
    void callsThroughJavaNest200Deep() {
        assertThat(lua.run("local n = 0 local function f() n = n + 1 pcall(f) end f() return n"))
                .isEqualTo("200");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local function f() return error(select(2, pcall(f)), 0) end f()",
                "local function f() return (('x'):gsub('.', f)) end f()",
                "local function f() table.sort({1, 2}, f) end f()",
                "local function f() coroutine.wrap(f)() end f()",
                "local function f() for _ in f do end end f()",
                "return setmetatable({}, {__index = function(t, k) return t[k] end}).x",
                "local t = setmetatable({}, {__tostring = tostring}) return tostring(t)"
            })
    void endlessNestingThroughJavaIsAnError(String source) throws Exception {
        assertThat(lua.run(source)).startsWith("error: ").endsWith("C stack overflow");
        assertThat(onTinyStack(source)).startsWith("error: ").endsWith("C stack overflow");
        assertThat(lua.run("return 1")).isEqualTo("1");
    }

    private String onTinyStack(String source) throws InterruptedException, ExecutionException {
        FutureTask<String> task = new FutureTask<>(() -> lua.run(source));
        Thread.ofPlatform().stackSize(TINY_STACK_BYTES).start(task);
        return task.get();
    }
}
