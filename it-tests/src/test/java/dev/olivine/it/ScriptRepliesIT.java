package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What passes between Lua and RESP, and what a script is kept from. */
@ExtendWith(Fixtures.class)
class ScriptRepliesIT {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
"""
return type(redis.call('HGET', 'no', 'f'))                     | "boolean"               |
return redis.call('LPOP', 'no', 2) == false                    | :1                      |
local r = redis.call('MGET', 'no', 'nor') return {#r, r[1]}    | [:2, $-1]               | [:2, _]
return {true, false, 'kept', nil, 'cut'}                       | [:1, $-1, "kept"]       | [:1, _, "kept"]
return {612.875, 9 / 2, -9 / 2, 2 ^ 40}                        | [:612, :4, :-4, :1099511627776] |
return {tostring(12 / 4), tostring(1 / 3), 'id' .. 2 ^ 33}     | ["3", "0.33333333333333", "id8589934592"] |
return tostring(2 ^ 60)                                        | "1.1529215046068e+18"   |
return {redis.call('ECHO', 10 / 4), redis.call('ECHO', 1 / 3)} | ["2.5", "0.3333333333333333"] |
return redis.call('ECHO', 9007194959773697)                    | "9007194959773697"      |
return redis.call('INCRBY', 'big', 6e9 / 2) % 3e9              | :0                      |
return {redis.call('PING').ok, redis.status_reply('FINE')}     | ["PONG", +FINE]         |
return {{double = 1.5}, {big_number = '12'}}                   | ["1.5", "12"]           | [,1.5, (12]
return {{map = {a = 1}}, {set = {b = true}}}                   | [["a", :1], ["b"]]      | [%["a", :1], ~["b"]]
redis.setresp(3) return {true, redis.call('GET', 'no') == nil} | [:1, :1]                | [#t, #t]
redis.setresp(3) return redis.call('HGETALL', 'no')            | []                      | %[]
return {pcall(redis.call, 'SELECT', 99)}                       | [$-1, "ERR DB index is out of range"] | [_, "ERR DB index is out of range"]
math.randomseed(10) math.random() return math.random(100)      | :80                     |
""")
    void aValueIsConvertedAsInValkey(String script, String resp2, String resp3, Client client) {
        assertThat(client.call("EVAL", script, 0)).hasToString(resp2);
        client.call("HELLO", 3);
        assertThat(client.call("EVAL", script, 0)).hasToString(resp3 == null ? resp2 : resp3);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            textBlock =
"""
x = 1                                  | Attempt to modify a readonly table
rawset(_G, 'x', 1)                     | Attempt to modify a readonly table
table.insert(redis, 1)                 | Attempt to modify a readonly table
setmetatable(string, nil)              | Attempt to modify a readonly table
getmetatable('').__index.len = nil     | Attempt to modify a readonly table
select(2, pairs(math)).pi = 3          | Attempt to modify a readonly table
rawget(_G, 'table').x = 1              | Attempt to modify a readonly table
error(true)                            | ERR true script: on @user_script:1.
return ('').dump(type)                 | attempt to call field 'dump'
return redis.call('SUBSCRIBE', 'news') | not allowed from script
return redis.call('EVAL', 'return', 0) | not allowed from script
return redis.call('GET', {})           | must be strings or integers script: on @user_script:1.
""")
    void aScriptIsRefused(String script, String error, Client client) {
        assertThat(client.attempt("EVAL", script, 0).toString()).startsWith("-ERR").contains(error);
    }

    @Test
    void nothingThatReachesFilesCodeOrJavaIsThere(Client client) {
        String names = "local t = {} for name in pairs(_G) do t[#t + 1] = name end return t";
        assertThat(client.call("EVAL", names, 0).texts())
                .contains("redis", "server", "string", "pcall")
                .doesNotContain(
                        "java",
                        "debug",
                        "io",
                        "package",
                        "require",
                        "module",
                        "print",
                        "loadfile",
                        "dofile",
                        "newproxy",
                        "getfenv",
                        "setfenv");
        assertThat(client.call("EVAL", "return {next(os), next(os, 'clock')}", 0))
                .hasToString("[\"clock\"]");
        assertThat(client.attempt("EVAL", "\033Lua", 0).text()).contains("unexpected symbol");
    }

    @Test
    void aSubscriberThatSpeaksResp3RunsScriptsLikeAnyClient(Client client) {
        client.call("HELLO", 3);
        client.call("SUBSCRIBE", "news");

        assertThat(client.call("EVAL", "return {redis.call('INCR', 'n'), redis.call('PING')}", 0))
                .hasToString("[:1, +PONG]");
    }

    @Test
    void everyByteSurvivesInKeysArgumentsAndReplies(Client client) {
        String bytes =
                IntStream.range(0, 256).mapToObj(Character::toString).collect(Collectors.joining());
        String script =
                "redis.call('SET', KEYS[1], ARGV[1]:rep(100)) return redis.call('GET', KEYS[1])";

        assertThat(client.call("EVAL", script, 1, bytes, bytes).text())
                .isEqualTo(bytes.repeat(100));
        assertThat(client.call("STRLEN", bytes).number()).isEqualTo(25_600);
    }

    @ParameterizedTest
    @CsvSource({"m*, m m1 m2x m3", "m?, m1 m3", "*1, a1 m1 zm1", "m, m", "[kn]*, k n", "y*, ''"})
    void aScriptScansToTheEnd(String pattern, String keys, Client client) {
        for (String key : "a1 a2 k l9 m m1 m2x m3 n zm1".split(" ", -1)) {
            client.call("SET", key, "v");
        }
        String script =
                """
                local found, at = {}, '0'
                repeat
                  local page = redis.call('SCAN', at, 'MATCH', ARGV[1], 'COUNT', 1)
                  at = page[1]
                  for _, key in ipairs(page[2]) do table.insert(found, key) end
                until at == '0'
                table.sort(found)
                return table.concat(found, ' ')
                """;
        assertThat(client.call("EVAL", script, 0, pattern).text()).isEqualTo(keys);
    }
}
