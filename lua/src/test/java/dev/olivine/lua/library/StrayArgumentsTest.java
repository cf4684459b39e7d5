package dev.olivine.lua.library;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.codec.BitLibrary;
import dev.olivine.lua.codec.JsonLibrary;
import dev.olivine.lua.codec.MessagePackLibrary;
import dev.olivine.lua.codec.StructLibrary;
import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;

/** Whatever a library function is given, it returns or raises an error that a script can catch. */
class StrayArgumentsTest {
    private static final int SEEDS = 20;
    private static final int CALLS_PER_SEED = 1000;
    private static final int POLLS_PER_SEED = 2000;

    /** Results join the arguments, and callbacks collect garbage, yield and make further calls. */
    private static final String RANDOM_CALLS =
            """
            local functions, values, made = {}, {}, 0
            for name, value in pairs(_G) do
              if type(value) == 'function' then functions[#functions + 1] = value end
              for field, member in pairs(type(value) == 'table' and name ~= '_G' and value or {}) do
                if type(member) == 'function' and field ~= 'randomseed' and field ~= 'clock' then
                  functions[#functions + 1] = member
                end
              end
            end
            local function pick(list) return list[math.random(#list)] end
            local function some(count) if count > 0 then return pick(values), some(count - 1) end end
            local function call()
              made = made + 1
              local results = {pcall(pick(functions), some(math.random(0, 4)))}
              local result = results[math.random(2, 3)]
              if result ~= nil and results[1] then values[math.random(60, 70)] = result end
              return result
            end
            local hooks = {__index = call, __call = call, __lt = call, __tostring = call, __mode = 'kv'}
            values = {
              0, -0.0, 1, 2, 3, -1, -2, 0.5, 255, 7999, 2^31 - 1, 2^31, -2^31, 2^53, -2^63, 1e308,
              5e-324, 1 / 0, -1 / 0, 0 / 0, true, false, cjson.null, '', 'a', 'abc', '\\0', '12', '#',
              '%', '%1', '(a*)(.-)%2', '()', '[^', '%b()', '%f[%w]', '%5.2s%d%q', '%-099.99f', '!4i3c0s',
              '>dI32', '{"a":[1,{}],"b":"\\\\ud800"}', '\\147\\1\\192\\129\\161a', 'return ...', {}, {3, 1, 2, 5, 4},
              {'a', nil, 'c', x = 1}, {[2^31 - 1] = 1, [-1] = {}}, hooks, setmetatable({{}, {}}, hooks),
              setmetatable({}, hooks), call, some, next, collectgarbage, coroutine.yield,
              function(...) return ... end, function() collectgarbage() return true end,
              function(...) return coroutine.yield(...) end,
              coroutine.create(function() while true do coroutine.yield(call()) end end)}
            for i = #values + 1, 70 do values[i] = i end
            while made < calls do call() end
            return 'done'
            """;

    @Test
    void noCallThrowsAnythingButALuaError() {
        int finished = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            TestInterpreter lua =
                    new TestInterpreter(
                                    new JsonLibrary(),
                                    new MessagePackLibrary(),
                                    new StructLibrary(),
                                    new BitLibrary())
                            .withMemory(1 << 20)
                            .stoppingAfter(POLLS_PER_SEED);
            String start = "math.randomseed(%d) local calls = %d ".formatted(seed, CALLS_PER_SEED);
            try {
                finished += lua.run(start + RANDOM_CALLS).equals("done") ? 1 : 0;
            } catch (TestInterpreter.Stopped endless) {
                assertThat(lua.stoppingAfter(POLLS_PER_SEED).run("return 1")).isEqualTo("1");
            }
        }
        assertThat(finished).isGreaterThan(SEEDS / 2);
    }
}
