package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Scripts that could end a JVM, or hang it, so each test has a daemon of its own. */
@ExtendWith(Fixtures.class)
@Tag("slow")
class RunawayScriptsIT {
    /** Each line is a script, and a part of its error. */
    private static final String FAILING =
"""
local function f() return 1 + f() end f() => stack overflow
local function f() assert(pcall(f)) end f() => C stack overflow
local function f() string.gsub('a', 'a', f) end f() => C stack overflow
local function f() table.sort({1, 2}, f) end f() => C stack overflow
local function f() coroutine.wrap(f)() end f() => C stack overflow
local t = setmetatable({}, {__index = function(t, k) return t[k] + 1 end}) return t.x => C stack overflow
return ('a'):rep(1e5):find(('a?'):rep(1e5)) => pattern too complex
return ('a'):find(('('):rep(99)) => too many captures
return unpack({}, 0, 2 ^ 31 - 1) => too many results
return unpack({}, -2 ^ 31, 2 ^ 31 - 1) => too many results
return ('x'):rep(2 ^ 31 - 1) => not enough memory
local s = 'x' while true do s = s .. s end => not enough memory
local t = {} while true do t = {t} end => not enough memory
local t = {} while true do table.insert(t, redis.call('PING')) end => not enough memory
local s = ('x'):rep(1e5) return s:gsub('x', s) => not enough memory
local s, t = ('x'):rep(1e6), {} for i = 1, 1000 do t[i] = s end redis.call('DEL', unpack(t)) => OOM
local s, t = ('x'):rep(1e6), {} for i = 1, 7000 do t[i] = s end redis.call('DEL', unpack(t)) => longer than 2 GB
local t = {('x'):rep(999)} for i = 1, 60 do t = {t, t} end return t => not enough memory
local t = {} t[1], t[2] = t, t return t => reached lua stack limit
local s = ('x'):rep(1e5) while true do redis.call('SET', 'k', s) end => OOM
""";

    private static final String ENDLESS =
"""
while true do end
while true do pcall(function() while true do end end) end
while true do pcall(redis.call, 'NOSUCH') end
xpcall(function() redis.call('NOSUCH') end, function() while true do end end)
while true do coroutine.resume(coroutine.create(function() while true do end end)) end
local function f(n) for i = 1, n > 0 and 9 or 0 do coroutine.wrap(f)(n - 1) end end f(50)
return ('a'):rep(99):find(('a*'):rep(30) .. 'b')
table.insert({}, -2 ^ 31, 1)
""";

    /** Each takes all the memory that it can get, in objects of another shape. */
    private static final String GREEDY =
            """
            local t = {} while true do t = {t} end
            local t = {} for i = 1, 1e9 do t[i] = i + 0.5 end
            local t = {} for i = 1, 1e9 do t['k' .. i] = i + 0.5 end
            local t = {} for i = 1, 1e9 do t[i] = ('x'):rep(2 ^ 20 + 1) end
            local s = 'x' while true do s = s .. s end
            local f = nil while true do local g = f f = function() return g end end
            local t = {} for i = 1, 1e9 do t[i] = coroutine.wrap(function() coroutine.yield() end) t[i]() end
            local t = {} for i = 1, 1e9 do t[i] = assert(loadstring(('a = b + 1 '):rep(1000))) end
            local s = '[' .. ('[1.5],'):rep(1e4) .. '1]' local t = {} for i = 1, 1e9 do t[i] = cjson.decode(s) end
            """;

    @Test
    void recursionPatternsMemoryAndCyclesBecomeErrors(Sandbox sandbox) {
        Client client =
                sandbox.olivine("--lua-max-memory", "16mb", "--appendonly", "no")
                        .heapMegabytes(320)
                        .start()
                        .connect();
        FAILING.lines()
                .map(line -> line.split(" => ", -1))
                .forEach(
                        line -> {
                            assertThat(client.attempt("EVAL", line[0], 0).toString())
                                    .as(line[0])
                                    .contains(line[1]);
                            assertThat(client.call("EVAL", "return #('x'):rep(1e6)", 0).number())
                                    .isEqualTo(1_000_000);
                        });
        assertThat(client.attempt("EVAL", "return " + "(".repeat(99_999), 0).text())
                .contains("too many syntax levels");
        assertThat(client.attempt("EVAL", " ".repeat(5 << 20), 0).text())
                .contains("longer than 4 MB");
        assertThat(client.attempt("FUNCTION", "LOAD", "#!lua name=a\nwhile true do end").text())
                .contains("timeout");

        // This function's parameters are more than a new coroutine has room for.
        String manyParameters = "local function f(" + "p, ".repeat(190) + "...) return 1 end";
        String calls = " local n = 0 for i = 1, 999 do n = n + coroutine.wrap(f)() end return n";
        assertThat(client.call("EVAL", manyParameters + calls, 0).number()).isEqualTo(999);
    }

    /** The launcher ends the JVM at its first OutOfMemoryError. */
    @Test
    void onASmallMachineNoScriptExhaustsTheHeapWhetherItIsEmptyOrFull(Sandbox sandbox) {
        Client client =
                sandbox.olivine("--appendonly", "no", "--save", "")
                        .javaOptions("-XX:MaxRAM=256m")
                        .start()
                        .connect();
        for (int round = 0; round < 2; round++) {
            for (String script : GREEDY.lines().toList()) {
                assertThat(client.attempt("EVAL", script, 0).text())
                        .as(script)
                        .contains("not enough memory");
            }
            String fill =
                    "for i = 1, 500 do redis.call('SET', ARGV[1] .. ':' .. i, ('x'):rep(1000)) end"
                            + " return 'ok'";
            int batches = 0;
            while (client.attempt("EVAL", fill, 0, batches).text().equals("ok")) {
                batches++;
            }
        }
        assertThat(client.call("DBSIZE").number()).isGreaterThan(50_000);
    }

    @Test
    void aLargeStringIsCutInErrorsAndInTheLog(Sandbox sandbox) {
        Client client = sandbox.olivine().heapMegabytes(128).start().connect();
        String large = "local s = ('x'):rep(2e7) ";

        assertThat(client.attempt("EVAL", large + "error({err = s})", 0).text())
                .hasSizeBetween(1 << 20, 2 << 20);
        assertThat(client.call("EVAL", large + "redis.log(3, s) return redis.sha1hex(s)", 0).text())
                .hasSize(40);
        assertThat(client.attempt("EVAL", large + "return {s, s, s, s}", 0).text())
                .contains("not enough memory for the script's reply");
    }

    @Test
    void withOneCarrierEveryEndlessScriptYieldsToAKill(Sandbox sandbox) {
        ServerProcess server =
                sandbox.olivine("--busy-reply-threshold", "1")
                        .javaOptions("-Djdk.virtualThreadScheduler.parallelism=1")
                        .start();
        Client runner = server.connect();
        for (String script : ENDLESS.lines().toList()) {
            runner.write(Client.request("EVAL", script, 0));
            awaitBusy(server.connect()).call("SCRIPT", "KILL");
            assertThat(runner.read().text()).as(script).contains("killed by user");
        }

        runner.write(Client.request("EVAL", "redis.call('SET', 'k', 1) while true do end", 0));
        awaitBusy(server.connect()).write(Client.request("SHUTDOWN", "NOSAVE"));
        assertThat(server.program().exitCode()).isZero();
    }

    private static Client awaitBusy(Client client) {
        Await.until("the script is busy", () -> client.attempt("PING").text().startsWith("BUSY"));
        return client;
    }
}
