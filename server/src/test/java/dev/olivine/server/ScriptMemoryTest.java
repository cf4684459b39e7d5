package dev.olivine.server;

import static dev.olivine.server.ScriptTest.eval;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** Lua's memory is on the heap, which it shares with the data. */
class ScriptMemoryTest {
    /** The plan gives the data 34 MB of this. */
    private static final long HEAP_BYTES = 96 << 20;

    private static final String NO_MEMORY = "-ERR not enough memory";

    private static final String HOARDER =
            "FUNCTION LOAD \"#!lua name=hoarder\\nlocal kept={} redis.register_function('hoard',"
                    + " function() kept[#kept+1]=('x'):rep(1e6) return #kept end)\"";

    private final MemoryDisk disk = new MemoryDisk(1);

    /** Returns a script that holds so many megabytes at once. */
    private static String holding(int megabytes) {
        return eval(
                "local t={} for i=1,%d do t[i]=('x'):rep(1e5) end return 1"
                        .formatted(10 * megabytes));
    }

    @Test
    void garbageDoesNotUseUpTheMemoryOfAScript() throws IOException {
        try (TestServer live = new TestServer(disk, "--lua-max-memory", "8mb")) {
            for (String script :
                    List.of(
                            "local t={} for i=1,5e3 do t[i]={} end local s=('x'):rep(2e5)"
                                    + " for i=1,200 do s=s..'y' end",
                            "local t={} for i=1,45 do t[i]=('x'):rep(1e5)..i end"
                                    + " for i=1,200 do local s=t[1]..i end",
                            "for i=1,3 do local n=#('x'):rep(3e6+i) end",
                            "local s=('x'):rep(15e5) s=s..s")) {
                assertThat(live.client.call(eval(script + " return 1"))).as(script).isEqualTo(":1");
            }
        }
    }

    @Test
    void aScriptGetsWhatTheDataLeavesAndGivesItBack() throws IOException {
        try (Server server = open();
                InlineClient client = new InlineClient(server.port())) {
            int room = fill(client);
            assertThat(client.call(holding(12))).startsWith(NO_MEMORY);
            assertThat(client.call(holding(1))).as("on a full server").isEqualTo(":1");

            client.call("FLUSHALL");
            assertThat(client.call(holding(12))).isEqualTo(":1");
            assertThat(client.call(holding(40))).startsWith(NO_MEMORY);
            assertThat(fill(client)).isCloseTo(room, withinPercentage(2));
        }
    }

    @Test
    void whatAScriptHasJustStoredIsNotThereForItsVariables() throws IOException {
        try (Server server = open();
                InlineClient client = new InlineClient(server.port())) {
            String large = "return #('x'):rep(15e6)";
            assertThat(client.call(eval(large))).isEqualTo(":15000000");
            String stores = "for i=1,250 do redis.call('setrange',i,1e5,'x') end ";
            assertThat(client.call(eval(stores + large))).startsWith(NO_MEMORY);
        }
    }

    @Test
    void aScriptThatOutgrowsAnEmptyServerIsToldWhatDidNotFit() throws IOException {
        try (Server server = open();
                InlineClient client = new InlineClient(server.port())) {
            assertThat(client.call(eval("for i=1,1e7 do redis.call('incr','n') end")))
                    .startsWith("-OOM a script's writes wait in memory");
            String repeated = "local s,t=('x'):rep(1e5),{} for i=1,1000 do t[i]=s end ";
            assertThat(client.call(eval(repeated + "redis.call('exists',unpack(t))")))
                    .startsWith("-OOM")
                    .contains("this call's arguments");
        }
    }

    @Test
    void cachedScriptsLeaveAFullServerRoomToRunThem() throws IOException {
        try (Server server = open();
                InlineClient client = new InlineClient(server.port())) {
            fill(client);
            // This write takes the part of the reserve that Lua could have grown into.
            client.call(
                    eval("redis.call('del','filler:0') redis.call('setrange','large',6e6,'x')"));
            String padded = "return #('x'):rep(2e5) --" + "-".repeat(10_000);
            for (int i = 0; i < 400; i++) {
                assertThat(client.call(eval(padded + i))).isEqualTo(":200000");
            }
            String reply = "";
            for (int i = 0; !reply.startsWith("-"); i++) {
                reply = client.call("SCRIPT LOAD \"" + padded + i + "\"");
            }
            assertThat(reply).startsWith("-OOM the data leaves no room");
            assertThat(client.call(eval(padded))).isEqualTo(":200000");
        }
    }

    @Test
    void aLibrarysVariablesTakeFromTheDataUntilItIsDeleted() throws IOException {
        try (Server server = open();
                InlineClient client = new InlineClient(server.port())) {
            int room = fill(client);
            client.pipeline(List.of("FLUSHALL", HOARDER, FunctionTest.load("other", "f", "1")));
            assertThat(client.pipeline(Collections.nCopies(10, "FCALL hoard 0")).getLast())
                    .isEqualTo(":10");
            assertThat(client.call("INFO memory"))
                    .containsPattern("used_memory_vm_functions:1\\d{7}\r");
            assertThat(fill(client)).isLessThan(room * 4 / 5);
            assertThat(
                            client.pipeline(Collections.nCopies(20, "FCALL hoard 0"))
                                    .getLast()
                                    .toString())
                    .startsWith("-");

            client.pipeline(List.of("FUNCTION DELETE hoarder", "FLUSHALL"));
            assertThat(fill(client)).isCloseTo(room, withinPercentage(2));
        }
    }

    @Test
    void aLowerSettingHoldsForTheNextScript() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            live.client.call(HOARDER);
            live.client.pipeline(Collections.nCopies(10, "FCALL hoard 0"));
            live.client.call("CONFIG SET lua-max-memory 10mb");
            assertThat(live.client.call("FCALL hoard 0")).startsWith(NO_MEMORY);
            live.client.call("CONFIG SET lua-max-memory 20mb");
            assertThat(live.client.call("FCALL hoard 0")).isEqualTo(":11");
        }
    }

    @Test
    void aStoredLibraryThatDidNotFitLoadsOnceThereIsRoom() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            live.client.call(
                    "FUNCTION LOAD \"#!lua name=large\\nlocal s=('x'):rep(3e6)"
                            + " redis.register_function('f', function() return #s end)\"");
        }
        try (TestServer live = new TestServer(disk, "--lua-max-memory", "2mb")) {
            assertThat(live.client.call("FCALL f 0")).contains("not enough memory");
            live.client.call("CONFIG SET lua-max-memory 20mb");
            assertThat(live.client.call("FCALL f 0")).isEqualTo(":3000000");
        }
    }

    private Server open() throws IOException {
        return TestServer.openOwningHeap(disk, HEAP_BYTES, "--appendonly", "no", "--save", "");
    }

    /** Adds keys until the server refuses one, and returns how many it took. */
    private static int fill(InlineClient client) throws IOException {
        int keys = 0;
        while (client.call("SETRANGE filler:" + keys + " 100000 x").startsWith(":")) {
            keys++;
        }
        return keys;
    }
}
