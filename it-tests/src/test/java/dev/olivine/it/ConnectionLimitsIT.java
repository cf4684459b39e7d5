package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.management.UnixOperatingSystemMXBean;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Proc;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Stream;

@ExtendWith(Fixtures.class)
@Tag("slow")
class ConnectionLimitsIT {
    private static final String HALF_MEGABYTE = "x".repeat(512 * 1024);

    @Test
    void clientBeyondMaxclientsIsTurnedAwayUntilAnotherLeaves(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client first = server.connect();
        first.awaitStat("connected_clients", 1);
        first.call("CONFIG", "SET", "maxclients", 2);
        Client second = server.connect();
        second.call("PING");

        assertThat(server.connect().readUntilClosed())
                .isEqualTo("-ERR max number of clients reached\r\n");
        assertThat(first.stat("rejected_connections")).isOne();

        second.close();
        first.awaitStat("connected_clients", 1);
        server.connect().expect("PING => +PONG");
    }

    @Test
    void timeoutClosesAnIdleClientAndSparesABusyOne(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--timeout", "2");
        Client busy = server.connect();
        Client idle = server.connect();
        idle.call("PING");
        busy.awaitStat("connected_clients", 1);
        assertThat(idle.readUntilClosed()).isEmpty();
        busy.expect("PING => +PONG");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void tcpKeepaliveDecidesWhetherTheKernelProbesANewConnection(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--tcp-keepalive", "0");
        Client unprobed = server.connect();
        unprobed.call("CONFIG", "SET", "tcp-keepalive", 100);
        Client probed = server.connect();
        probed.call("PING");
        Proc proc = new Proc(server);
        Await.until("the keepalive timer runs", () -> proc.keepsAlive(probed));
        assertThat(proc.keepsAlive(unprobed)).isFalse();
    }

    @Test
    void bulkLimitBoundsRequestsAndTheStringsTheyBuild(Sandbox sandbox) {
        Client client = sandbox.start("--proto-max-bulk-len", "1mb").connect();
        client.call("SET", "k", HALF_MEGABYTE.repeat(2));
        client.expect(
                """
                APPEND k x           => -ERR string exceeds maximum allowed size (proto-max-bulk-len)
                SETRANGE k 1048576 x => -ERR string exceeds maximum allowed size (proto-max-bulk-len)
                SETRANGE k 1048575 x => :1048576
                """);
        client.write("*2\r\n$4\r\nECHO\r\n$1048577\r\n");
        assertThat(client.readUntilClosed())
                .isEqualTo("-ERR Protocol error: invalid bulk length\r\n");
    }

    @Test
    void queryBufferLimitClosesAClientWhoseRequestOrTransactionOutgrowsIt(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--client-query-buffer-limit", "1mb");
        Client single = server.connect();
        single.offer(request("SET", "k", HALF_MEGABYTE.repeat(4)));
        assertThat(single.readUntilClosed()).doesNotContain("+OK");

        Client queuing = server.connect();
        queuing.call("MULTI");
        queuing.offer(request("SET", "k", HALF_MEGABYTE).repeat(8) + request("EXEC"));
        assertThat(queuing.readUntilClosed()).doesNotContain("+OK");

        Client modest = server.connect();
        modest.expect("EXISTS k => :0");
        assertThat(modest.callEach(8, _ -> List.of("SET", "k", HALF_MEGABYTE)))
                .map(ParsedReply::text)
                .containsOnly("OK");
    }

    @ParameterizedTest
    @ValueSource(strings = {"normal 1mb 0 0", "normal 0 1mb 1"})
    void outputBufferLimitClosesAClientThatLeavesTooMuchUnread(String limit, Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client admin = server.connect();
        admin.call("CONFIG", "SET", "client-output-buffer-limit", limit);
        Client greedy = server.connect();
        greedy.call("SET", "k", HALF_MEGABYTE);
        assertThat(greedy.call("GET", "k").text().length()).isEqualTo(HALF_MEGABYTE.length());

        greedy.write("MGET" + " k".repeat(64) + "\r\n");
        admin.awaitStat("connected_clients", 1);
        assertThat(greedy.readUntilClosed().length()).isLessThan(64 * HALF_MEGABYTE.length());
    }

    @Test
    void announcedSizesCostNothingUntilTheirBytesArrive(Sandbox sandbox) {
        ServerProcess server = sandbox.olivine().heapMegabytes(128).start();
        List<Client> announcers = Stream.generate(server::connect).limit(40).toList();
        for (Client announcer : announcers) {
            announcer.write("PING\r\n*2000000000\r\n$500000000\r\n" + "x".repeat(5000));
            assertThat(announcer.read()).hasToString("+PONG");
        }
        assertThat(server.connect().call("SET", "k", HALF_MEGABYTE)).hasToString("+OK");
        for (Client announcer : announcers) {
            announcer.closeOutput();
            assertThat(announcer.readUntilClosed()).isEmpty();
        }
        assertThat(server.program().toString()).doesNotContain("OutOfMemoryError");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void idleConnectionCostsUnder64KilobytesOfResidentMemory(Sandbox sandbox) {
        int connections = 5000;
        var system = (UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        assumeTrue(system.getMaxFileDescriptorCount() > connections + 500, "too few descriptors");
        ServerProcess server = sandbox.start();
        Client observer = server.connect();
        Proc proc = new Proc(server);

        long before = proc.residentKilobytes();
        for (int i = 0; i < connections; i++) {
            server.connect().call("PING");
        }
        observer.awaitStat("connected_clients", connections + 1);
        assertThat((proc.residentKilobytes() - before) / connections).isLessThan(64);
    }

    @Test
    void aPipelineThatHadToWaitForMemoryGoesOnWhenAnotherClientGivesItBack(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--maxmemory", "100mb");
        String megabyte = "x".repeat(1 << 20);
        Client hoarder = server.connect();
        hoarder.call("MULTI");
        hoarder.callEach(45, _ -> List.of("SET", "k", megabyte));
        Client piper = server.connect();
        Threads writing =
                new Threads()
                        .start(1, _ -> piper.write(Client.request("ECHO", megabyte).repeat(64)));
        Client observer = server.connect();
        Await.until(
                "the pipeline is held up",
                () ->
                        observer.call("CLIENT", "LIST")
                                .text()
                                .lines()
                                .anyMatch(
                                        line ->
                                                line.contains("cmd=echo")
                                                        && !line.contains(" idle=0 ")));
        hoarder.call("DISCARD");
        writing.join();
        for (int i = 0; i < 64; i++) {
            assertThat(piper.read().text()).hasSize(1 << 20);
        }
    }
}
