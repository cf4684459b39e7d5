package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import static java.util.stream.Collectors.joining;

import com.sun.management.UnixOperatingSystemMXBean;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Launch;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

@ExtendWith(Fixtures.class)
@Tag("slow")
class MemoryLimitIT {
    private static final int HEAP_MEGABYTES = 128;
    private static final int MEGABYTE = 1 << 20;

    @Test
    void writesOverMaxmemoryAreRefusedUntilKeysAreDeleted(Sandbox sandbox) {
        Client client = sandbox.start("--maxmemory", "16mb").connect();
        int stored = fill(client, "", 1000, 16);
        assertThat(stored * 1000).isGreaterThan(8 * MEGABYTE);
        // Well over the limit, so that the smallest write is refused too.
        client.call("CONFIG", "SET", "maxmemory", "15mb");
        client.expect(
                """
                APPEND 0 x    => -OOM command not allowed when used memory > 'maxmemory'.
                STRLEN 0      => :1000
                EXPIRE 0 1000 => :1
                MULTI         => +OK
                SET k v       => -OOM ...
                EXEC          => -EXECABORT ...
                """);
        client.callEach(stored / 2, i -> List.of("DEL", i));
        client.expect("SET k v => +OK");
    }

    @Test
    void deletingJustEnoughMakesRoom(Sandbox sandbox) {
        Client client = sandbox.start("--appendonly", "no").connect();
        client.call("SETRANGE", "ballast", 50 * MEGABYTE, "x");
        client.callEach(1000, i -> List.of("SET", i, "v"));
        client.call("CONFIG", "SET", "maxmemory", client.stat("used_memory") - 1);
        client.expect(
                """
                SET k v => -OOM ...
                DEL 0   => :1
                SET k v => +OK
                """);
    }

    @Test
    void maxmemoryCanBeRaisedAsFarAsTheMachineAllows(Sandbox sandbox) {
        Client client =
                sandbox.olivine("--maxmemory", "20mb")
                        .javaOptions("-XX:MaxRAM=1g")
                        .start()
                        .connect();
        client.expect("CONFIG SET maxmemory 768mb => +OK");
        assertThat(client.stat("maxmemory")).isEqualTo(768L * MEGABYTE);
        assertThat(client.attempt("CONFIG", "SET", "maxmemory", "900mb").text())
                .contains("heap holds at most");
    }

    @Test
    void dataFillsMostOfASmallMachineAndRestartsOnIt(Sandbox sandbox) {
        Launch launch = sandbox.olivine().optimized().javaOptions("-XX:MaxRAM=512m");
        ServerProcess server = launch.start();
        Client client = server.connect();

        int stored = fill(client, "key:", 200, 512);

        assertThat(stored).isGreaterThan(1_300_000);
        assertThat(client.stat("used_memory")).isGreaterThan(512L * MEGABYTE * 65 / 100);
        assertThat(client.stat("used_memory_rss")).isLessThan(512L * MEGABYTE);
        server.kill();
        launch.start().connect().expect("DBSIZE => :" + stored);
    }

    @Test
    void maxclientsIdleConnectionsFitBesideASmallMachinesFullCache(Sandbox sandbox) {
        int maxclients = 10_000;
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        assumeTrue(system.getMaxFileDescriptorCount() > maxclients + 500, "too few descriptors");
        ServerProcess server =
                sandbox.olivine("--appendonly", "no", "--maxmemory-policy", "allkeys-lru")
                        .javaOptions("-XX:MaxRAM=512m")
                        .start();
        Client client = server.connect();
        client.callEach(4000, i -> List.of("SETRANGE", i, 100_000, "x"));
        assertThat(client.stat("evicted_keys")).isPositive();

        while (client.stat("connected_clients") < maxclients - 100) {
            for (int i = 0; i < 100; i++) {
                server.connect().call("PING");
            }
        }
        client.callEach(1000, i -> List.of("SETRANGE", "later" + i, 100_000, "x"));

        assertThat(client.stat("used_memory")).isGreaterThan(250L * MEGABYTE);
        assertSurvived(server);
    }

    @Test
    void maxmemoryLoweredLiveAppliesAtOnce(Sandbox sandbox) {
        Client client = sandbox.start().connect();
        client.call("SET", "large", "x".repeat(8 * MEGABYTE));
        client.expect(
                """
                CONFIG SET maxmemory 4mb => +OK
                SET k v                  => -OOM ...
                CONFIG SET maxmemory 0   => +OK
                SET k v                  => +OK
                """);
    }

    @Test
    void memoryGoesBackToTheSystemAfterAFlush(Sandbox sandbox) {
        Client client = sandbox.start("--appendonly", "no").connect();
        client.callEach(3000, i -> List.of("SETRANGE", i, 100_000, "x"));
        long full = client.stat("used_memory_rss");
        client.call("FLUSHALL");
        Await.until(
                "most of the 300 MB is given back",
                () -> client.stat("used_memory_rss") < full - 200 * MEGABYTE);
    }

    /** Just over half a megabyte is the worst fit for a collector with regions of a megabyte. */
    @ParameterizedTest
    @ValueSource(ints = {8, 2000, 530_000, 4_300_000})
    void fullHeapRefusesWritesAndStillRewritesAndRestarts(int valueBytes, Sandbox sandbox) {
        Launch launch =
                sandbox.olivine("--auto-aof-rewrite-percentage", "0").heapMegabytes(HEAP_MEGABYTES);
        ServerProcess server = launch.start();
        int stored = fill(server.connect(), "", valueBytes, HEAP_MEGABYTES);
        assertThat((long) stored * (valueBytes + 100)).isGreaterThan(HEAP_MEGABYTES / 3 * MEGABYTE);

        Client client = server.connect();
        assertThat(client.call("GET", 0).text().length()).isEqualTo(valueBytes);
        Rewrites.rewrite(client);
        assertSurvived(server);
        server.kill();
        launch.start().connect().expect("DBSIZE => :" + stored);
    }

    /** An element is one array, and these lengths fit worst into the collector's regions. */
    @ParameterizedTest
    @CsvSource({"RPUSH, 1048576", "SADD, 700000", "HSET f, 1048576", "XADD * f, 1048576"})
    void longElementsMeetTheLimitBeforeTheHeapIsFull(String command, int bytes, Sandbox sandbox) {
        ServerProcess server =
                sandbox.olivine("--appendonly", "no").javaOptions("-XX:MaxRAM=512m").start();
        Client client = server.connect();
        List<Object> words = new ArrayList<>(List.of(command.split(" ")));
        words.add(1, "key");
        words.add("x".repeat(bytes));

        int stored = 0;
        while (!client.attempt(words.toArray()).toString().startsWith("-OOM")) {
            words.set(1, ++stored);
            assertThat(stored).isLessThan(512);
        }

        assertThat(stored).isGreaterThan(150);
        assertSurvived(server);
    }

    @Test
    void aFullServerRestartsWithTheLongestElementsThatItTakes(Sandbox sandbox) {
        ServerProcess server =
                sandbox.olivine("--auto-aof-rewrite-percentage", "0")
                        .javaOptions("-XX:MaxRAM=512m")
                        .start();
        Client client = server.connect();
        String longest = "x".repeat(50 * MEGABYTE);
        int stored = 0;
        while (!server.connect().attempt("RPUSH", "list", longest).isError()) {
            stored++;
        }
        client.call("SETRANGE", "string", 0, "x");
        while (!client.attempt("APPEND", "string", "x".repeat(MEGABYTE)).isError()) {
            assertThat(client.stat("used_memory")).isLessThan(512L * MEGABYTE);
        }
        Rewrites.rewrite(client);
        server.kill();

        client = sandbox.olivine().javaOptions("-XX:MaxRAM=512m").start().connect();
        assertThat(client.call("LLEN", "list").number()).isEqualTo(stored).isGreaterThan(1);
    }

    @Test
    void clientsThatFillTheHeapTogetherAreAllRefused(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        new Threads()
                .start(8, i -> fill(server.connect(), i + ":", MEGABYTE, HEAP_MEGABYTES))
                .join();
        assertSurvived(server);
    }

    @Test
    void smallCommandsThatWouldBuildHugeValuesAreRefused(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        client.expect(
                """
                SETRANGE huge 500000000 x => -OOM ...
                EXISTS huge               => :0
                SETRANGE seed 4000000 x   => :4000001
                MULTI                     => +OK
                """);
        client.callEach(100, i -> List.of("COPY", "seed", i));
        assertThat(client.attempt("EXEC").toString()).contains("OOM");
        assertSurvived(server);
    }

    @Test
    void bitsThatWouldBuildHugeValuesAreRefused(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        server.connect()
                .expect(
                        """
                        SETBIT k 4294967295 1                       => -OOM ...
                        BITFIELD k SET u8 0 1 SET u8 #500000000 1   => -OOM ...
                        CONFIG SET proto-max-bulk-len 8gb           => +OK
                        SETBIT k 60000000000 1                      => -ERR string exceeds maximum ...
                        EXISTS k                                    => :0
                        """);
        assertSurvived(server);
    }

    @Test
    void sortWhoseResultDoesNotFitIsRefused(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        client.callEach(1000, _ -> List.of("RPUSH", "k", 1));
        client.expect(
                """
                SETRANGE v1 1000000 x   => :1000001
                SORT k GET v* STORE out => -OOM ...
                EXISTS out              => :0
                SORT k GET v*           => -OOM ...
                """);
        assertSurvived(server);
    }

    @Test
    void lcsWhoseTableDoesNotFitIsRefused(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        server.connect()
                .expect(
                        """
                        SETRANGE a 40000 x                => :40001
                        SETRANGE b 40000 y                => :40001
                        LCS a b                           => -ERR Insufficient memory, transient memory ...
                        CONFIG SET proto-max-bulk-len 8gb => +OK
                        LCS a b                           => -OOM ...
                        """);
        assertSurvived(server);
    }

    @Test
    void valueGrownByAppendStopsShortOfTheHeap(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        String piece = "x".repeat(MEGABYTE);
        int pieces = 0;
        ParsedReply reply = client.attempt("APPEND", "k", piece);
        while (!reply.isError()) {
            pieces++;
            reply = client.attempt("APPEND", "k", piece);
        }
        assertThat(reply.toString()).startsWith("-OOM");
        assertThat(pieces).isGreaterThan(8);
        client.expect("STRLEN k => :" + pieces * MEGABYTE);
        assertSurvived(server);
    }

    @Test
    void requestTooLargeForTheHeapClosesOnlyItsConnection(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        client.write("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$" + HEAP_MEGABYTES * MEGABYTE + "\r\n");
        client.offer("x".repeat(HEAP_MEGABYTES * MEGABYTE));
        assertThat(client.readUntilClosed()).startsWith("-OOM").hasLineCount(1);
        assertSurvived(server);
    }

    @Test
    void replyTooLargeForTheHeapClosesOnlyItsConnection(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        client.call("SET", "k", "x".repeat(MEGABYTE));
        client.write("MGET" + " k".repeat(2 * HEAP_MEGABYTES) + "\r\n");
        assertThat(client.readUntilClosed()).startsWith("-OOM").hasLineCount(1);
        assertSurvived(server);
    }

    @Test
    void repliesThatNobodyReadsCannotExhaustTheHeap(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        client.call("SET", "k", "x".repeat(MEGABYTE));
        List<Client> stalled = Stream.generate(server::connect).limit(16).toList();
        stalled.forEach(each -> each.write(request("GET", "k").repeat(HEAP_MEGABYTES)));
        stalled.forEach(Client::read);
        client.expect("STRLEN k => :" + MEGABYTE);
        stalled.forEach(Client::close);
        client.awaitStat("connected_clients", 1);
        assertSurvived(server);
    }

    @Test
    void idleClientsKeepNothingOfTheirLastTransactionOrWatch(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        String value = "x".repeat(2 * MEGABYTE);
        Object[] watch =
                Stream.concat(Stream.of("WATCH"), IntStream.range(0, 50_000).boxed()).toArray();
        for (int i = 0; i < HEAP_MEGABYTES; i++) {
            Client client = server.connect();
            client.call(watch);
            client.call("MULTI");
            client.call("SET", "k", value);
            client.call("EXEC");
        }
        assertSurvived(server);
    }

    @Test
    void resultsThatATransactionMustLogAreCounted(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        client.expect("SET k 1e4000 => +OK\nMULTI => +OK");
        client.call("SETRANGE", "ballast", 76 * MEGABYTE, "x"); // It takes most of the reserve too.
        client.callEach(3000, _ -> List.of("INCRBYFLOAT", "k", 1));
        assertThat(client.attempt("EXEC").toString()).contains("OOM command not allowed");
        assertSurvived(server);
    }

    @Test
    void aReplyThatDoesNotFitSaysWhetherItsCommandRan(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        server.connect().call("SETRANGE", "k", 20 * MEGABYTE, "x");
        server.connect()
                .expect(
                        """
                        MULTI    => +OK
                        GET k    => +QUEUED
                        GETDEL k => +QUEUED
                        EXEC     => -OOM not enough memory for this reply
                        """);
        server.connect()
                .expect(
                        """
                        MULTI      => +OK
                        MGET k k k => +QUEUED
                        DEL k      => +QUEUED
                        EXEC       => -ERR the request has changed keys, but ...
                        """);
        server.connect().expect("EXISTS k => :0");
    }

    @Test
    void aSetThatFillsMemoryCanBeReadAndPopped(Sandbox sandbox) {
        Client client = startSmall(sandbox).connect();
        client.call("CONFIG", "SET", "maxmemory", "20mb"); // The replies must fit beside it.
        List<Object> add;
        int size = 0;
        do {
            add = new ArrayList<>(List.of("SADD", "s"));
            IntStream.range(size, size + 2000).forEach(add::add);
            size += 2000;
        } while (!client.attempt(add.toArray()).isError());
        client.expect("SDIFF s s => []");
        assertThat(client.call("SPOP", "s", size / 10).items()).hasSize(size / 10);
        int left = client.call("SINTER", "s", "s").items().size();
        assertThat(client.call("SPOP", "s", size).items()).hasSize(left);
    }

    @Test
    void aTransactionThatBuildsFarMoreThanItSendsStopsShortOfTheHeap(Sandbox sandbox) {
        ServerProcess server = startSmall(sandbox);
        Client client = server.connect();
        client.call("SETRANGE", "ballast", 60 * MEGABYTE, "x");
        client.call("MULTI");
        client.callEach(10_000, i -> List.of("SETBIT", i, 80_000, 1));
        assertThat(client.attempt("EXEC").items().getLast().toString()).startsWith("-OOM");
        assertSurvived(server);
    }

    private static ServerProcess startSmall(Sandbox sandbox) {
        return sandbox.olivine().heapMegabytes(HEAP_MEGABYTES).start();
    }

    /** Writes numbered keys until one gets -OOM, and returns how many were stored. */
    private static int fill(Client client, String prefix, int valueBytes, int limitMegabytes) {
        String value = "x".repeat(valueBytes);
        int batch = Math.max(1, 50_000 / (valueBytes + 32));
        int stored = 0;
        for (int sent = 0; stored == sent; sent += batch) {
            assertThat((long) stored * valueBytes)
                    .isLessThanOrEqualTo((long) limitMegabytes * MEGABYTE);
            client.offer(
                    IntStream.range(sent, sent + batch)
                            .mapToObj(i -> request("SET", prefix + i, value))
                            .collect(joining()));
            for (int i = 0; i < batch; i++) {
                String reply = client.read().toString();
                if (reply.equals("+OK")) {
                    stored++;
                } else {
                    assertThat(reply).startsWith("-OOM");
                }
            }
        }
        return stored;
    }

    private static void assertSurvived(ServerProcess server) {
        server.connect().expect("PING => +PONG");
        assertThat(server.program().toString()).doesNotContain("OutOfMemoryError");
    }
}
