package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** How scripts meet the log, the memory limit, blocked clients and their cache. */
class ScriptTest {
    private final MemoryDisk disk = new MemoryDisk(1);

    /** An inline EVAL. The script quotes with apostrophes. */
    static String eval(String script) {
        return "EVAL \"" + script + "\" 0";
    }

    @Test
    void whatAScriptWroteBeforeItFailedIsLoggedAsOneUnitOfEffects() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            String script =
                    "redis.call('set','a',1,'EX',9) redis.call('select',1) redis.call('incr','b')"
                            + " error('no')";
            assertThat(live.client.call(eval(script))).startsWith("-ERR user_script:1: no");
            assertThat(live.client.call("EXISTS a b"))
                    .as("in the client's own database")
                    .isEqualTo(":1");

            live.client.call("WAITAOF 1 0 0");
            Path log = TestServer.LOG_DIRECTORY.resolve("appendonly.aof.1.incr.aof");
            assertThat(disk.contents().get(log))
                    .containsSubsequence("MULTI", "PXAT", "incr", "EXEC")
                    .doesNotContain("EVAL");
            try (TestServer restarted = new TestServer(disk.afterKill())) {
                assertThat(restarted.client.state()).hasSize(2).isEqualTo(live.client.state());
            }
        }
    }

    @Test
    void theLogGetsEveryWriteOfATransactionsScriptsHoweverManyTheyAre() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            String writes = eval("for i=1,ARGV[2] do redis.call('rpush',ARGV[1],i,i/8) end");
            live.client.pipeline(
                    List.of(
                            "MULTI",
                            writes + " a 3",
                            writes + " b 2000",
                            writes + " c 3",
                            "EXEC",
                            writes + " d 3"));
            try (TestServer restarted = new TestServer(disk.afterKill())) {
                assertThat(restarted.client.state()).hasSize(4).isEqualTo(live.client.state());
                assertThat(restarted.client.call("LRANGE b -2 -1")).isEqualTo("[2000, 250]");
            }
        }
    }

    @Test
    void aScriptFindsNothingThatTheLastLeftInItsArguments() throws IOException {
        String show =
                eval(
                        "local t={getmetatable(ARGV) or #ARGV} for _,v in pairs(ARGV) do t[#t+1]=v"
                                + " end return t");
        try (TestServer live = new TestServer(disk)) {
            for (String trace :
                    List.of("", "ARGV.x=1", "ARGV[9]=1", "setmetatable(ARGV,{})", "ARGV[1]=nil")) {
                live.client.call(eval(trace) + " p q r s");
                assertThat(live.client.call(show + " a b")).as(trace).isEqualTo("[:2, a, b]");
            }
        }
    }

    @Test
    void aBlockedClientIsServedOnceTheScriptHasEnded() throws IOException {
        try (TestServer live = new TestServer(disk);
                InlineClient waiter = live.newClient()) {
            waiter.send(List.of("BLPOP jobs 0"));
            live.client.await("INFO clients", "blocked_clients:1");

            String push = "redis.call('lpush','jobs','a') return redis.call('lpush','jobs','b')";
            assertThat(
                            live.client
                                    .pipeline(List.of("MULTI", eval(push), "LLEN jobs", "EXEC"))
                                    .getLast())
                    .isEqualTo(List.of(":2", ":2"));
            assertThat(waiter.read()).isEqualTo(List.of("jobs", "b"));
            assertThat(live.client.call(eval("return redis.call('blpop','none',0)")))
                    .isEqualTo("(nil)");
        }
    }

    @Test
    void atTheMemoryLimitAScriptMayNotBeginToAddDataButMayGoOn() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            live.client.pipeline(List.of("SET a 1", "CONFIG SET maxmemory 1"));
            String set = "return redis.call('set','b',2)";

            assertThat(live.client.call(eval(set))).startsWith("-OOM");
            assertThat(live.client.call(eval("#!lua\\nreturn 1"))).startsWith("-OOM");
            assertThat(
                            live.client
                                    .pipeline(List.of("MULTI", eval(set), "EXEC"))
                                    .getLast()
                                    .toString())
                    .startsWith("[-OOM");
            assertThat(live.client.call(eval("return redis.call('get','a')"))).isEqualTo("1");
            assertThat(live.client.call(eval("redis.call('del','a') " + set))).isEqualTo("+OK");
            assertThat(live.client.call(eval("#!lua flags=allow-oom\\n" + set))).isEqualTo("+OK");
        }
    }

    @Test
    void scriptsMakeRoomByEvictionAsOtherWritesDo() throws IOException {
        try (TestServer live =
                new TestServer(disk, "--maxmemory", "200kb", "--maxmemory-policy", "allkeys-lru")) {
            String set = eval("return redis.call('set',ARGV[1],string.rep('x',2000))");
            assertThat(
                            live.client.pipeline(
                                    IntStream.range(0, 300).mapToObj(i -> set + " k" + i).toList()))
                    .containsOnly("+OK");
            assertThat(live.client.call("INFO stats")).doesNotContain("evicted_keys:0");
        }
    }

    @Test
    void aScriptReadsValuesFromDiskWhetherOrNotItDeclaresThem() throws IOException {
        try (TestServer live =
                new TestServer(disk, "--values-on-disk", "yes", "--maxmemory", "100kb")) {
            for (int i = 1; i <= 60; i++) {
                live.client.call(
                        eval("redis.call('set',ARGV[1],string.rep(ARGV[1],5000))")
                                + " "
                                + (10 + i));
            }
            assertThat(live.client.call("INFO memory")).doesNotContain("cold_values:0");

            String count =
                    "local n=0 for i=11,70 do if redis.call('get',i)==string.rep(i,5000) then n=n+1"
                            + " end end return n";
            assertThat(live.client.call("EVAL \"" + count + "\" 2 11 12")).isEqualTo(":60");
        }
    }

    @Test
    void whileTheLogFailsScriptsReadButDoNotWrite() throws IOException {
        disk.cannotMap();
        try (TestServer live = new TestServer(disk)) {
            live.client.call("SET a 1");
            disk.fault =
                    (_, _) -> {
                        throw new IOException("No space left on device");
                    };
            assertThat(live.client.call(eval("return redis.call('incr','a')")))
                    .startsWith("-MISCONF");
            assertThat(live.client.call(eval("return redis.call('incr','a')")))
                    .startsWith("-MISCONF");
            live.client.await(eval("return 'a is '..redis.call('get','a')"), "a is 1");
            disk.fault = (_, _) -> {};
            live.client.await(eval("return 'a is '..redis.call('incr','a')"), "a is 2");
        }
    }

    @Test
    void aReplicaRefusesAScriptWhatItRefusesItsClient() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                TestServer live = new TestServer(disk, "--replica-serve-stale-data", "no")) {
            live.client.call("REPLICAOF 127.0.0.1 " + silent.getLocalPort());

            String stale = "EVAL \"#!lua flags=no-writes,allow-stale\\nreturn %s\" 0";
            assertThat(live.client.call(eval("return 1"))).startsWith("-MASTERDOWN");
            assertThat(live.client.call(stale.formatted("1"))).isEqualTo(":1");
            assertThat(live.client.call(stale.formatted("redis.call('get','k')")))
                    .startsWith("-MASTERDOWN");
            assertThat(live.client.call(stale.formatted("redis.call('set','k',1)")))
                    .startsWith("-READONLY");
        }
    }

    @Test
    void aScriptCompilesTextThatSeesItsArguments() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            live.client.call("SET rule \"return ARGV[1] * 120 / 100\"");
            assertThat(
                            live.client.call(
                                    eval("return loadstring(redis.call('get','rule'))()") + " 50"))
                    .isEqualTo(":60");
        }
    }

    @Test
    void cjsonKeepsEmptyArraysOnlyForTheScriptThatAsks() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            String copy = "return cjson.encode(cjson.decode('[[]]'))";
            assertThat(live.client.call(eval("cjson.decode_array_with_array_mt(true) " + copy)))
                    .isEqualTo("[[]]");
            assertThat(live.client.call(eval(copy))).isEqualTo("[{}]");
        }
    }

    @Test
    void aCommandWhoseReplyIsDroppedStillRaisesItsError() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            String wrong = "redis.call('set','a','x') redis.%s('incr','a') return 1";
            assertThat(live.client.call(eval(wrong.formatted("call"))))
                    .startsWith("-ERR value is not an integer");
            assertThat(live.client.call(eval(wrong.formatted("pcall")))).isEqualTo(":1");
        }
    }

    /** With a hash of only some bytes this takes minutes, and so meets the timeout. */
    @Test
    @Timeout(30)
    void similarLongStringsAreReadAndToldApartInLinearTime() throws IOException {
        try (TestServer live = new TestServer(disk, "--appendonly", "no")) {
            String script =
                    "local pad=('x'):rep(150) for i=1,5e4 do"
                        + " redis.call('rpush','l',pad..1e5+i..pad) end local seen,n={},0 for _,s"
                        + " in ipairs(redis.call('lrange','l',0,-1)) do if not seen[s] then"
                        + " seen[s]=true n=n+1 end end return n";
            assertThat(live.client.call(eval(script))).isEqualTo(":50000");
        }
    }

    @Test
    void sourcesWithTheSameChecksumAreDifferentScripts() throws IOException {
        Map<Long, String> byChecksum = new HashMap<>();
        Random random = new Random(1);
        String first = null;
        String second = "";
        while (first == null) {
            second = "return '" + random.nextLong() + "'";
            CRC32C crc = new CRC32C();
            crc.update(second.getBytes(ISO_8859_1));
            first = byChecksum.put(crc.getValue(), second);
        }
        try (TestServer live = new TestServer(disk)) {
            for (String source : List.of(first, second, first, second)) {
                assertThat("return '" + live.client.call(eval(source)) + "'").isEqualTo(source);
            }
            assertThat(live.client.call("INFO")).contains("number_of_cached_scripts:2\r");
        }
    }

    @Test
    void loadedScriptsStayUntilTheyAreFlushedAndALoadPastTheLimitIsRefused() throws IOException {
        try (TestServer live = new TestServer(disk, "--lua-max-memory", "4mb")) {
            InlineClient client = live.client;
            assertThat(client.call("INFO memory"))
                    .as("before any script")
                    .contains("used_memory_vm_total:0\r");
            String loaded = client.call("SCRIPT LOAD \"return 'loaded'\"");
            client.pipeline(IntStream.range(0, 600).mapToObj(i -> eval("return " + i)).toList());
            assertThat(client.call("INFO"))
                    .contains("number_of_cached_scripts:501", "evicted_scripts:100");

            String load = "SCRIPT LOAD \"return %d --" + "x".repeat(30_000) + "\"";
            List<Object> replies =
                    client.pipeline(IntStream.range(0, 100).mapToObj(load::formatted).toList());
            assertThat(replies.getLast().toString()).startsWith("-OOM").contains("SCRIPT FLUSH");
            assertThat(client.call("EVALSHA " + replies.getFirst() + " 0")).isEqualTo(":0");
            assertThat(client.call("EVALSHA " + loaded.toUpperCase(Locale.ROOT) + " 0"))
                    .isEqualTo("loaded");
            assertThat(client.call(eval("return 7 --" + "x".repeat(40_000)))).isEqualTo(":7");

            client.call("SCRIPT FLUSH");
            assertThat(client.call("INFO memory")).contains("used_memory_vm_total:0\r");
            assertThat(client.call(load.formatted(99))).hasSize(40);
        }
    }
}
