package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fixtures.class)
class ConnectionCommandsIT {
    @Test
    void pingAndEchoReturnTheirArgument(Client client) {
        client.expect(
                """
                pInG     => +PONG
                PING hi  => "hi"
                PING a b => -ERR wrong number of arguments for 'ping' command
                ECHO ''  => ""
                """);
    }

    @Test
    void helloPresentsTheServerAsRedis74(Client client) {
        long id = client.call("CLIENT", "ID").number();
        String hello = client.call("HELLO", 3).toString();
        assertThat(hello)
                .isEqualTo(
                        """
                        %["server", "redis", "version", "7.4.0", "proto", :3, "id", :ID, \
                        "mode", "standalone", "role", "master", "modules", MODULES]\
                        """
                                .replace("ID", "" + id)
                                .replace("MODULES", client.call("MODULE", "LIST").toString()));
    }

    @Test
    void refusedHelloChangesNothing(Client client) {
        client.expect(
                """
                HELLO 4                    => -NOPROTO unsupported protocol version
                HELLO three                => -ERR Protocol version is not an integer or out of range
                HELLO 3 SETNAME early LOUD => -ERR Syntax error in HELLO option 'LOUD'
                CLIENT GETNAME             => $-1
                HELLO 2 SETNAME greeter    => [...
                CLIENT GETNAME             => "greeter"
                """);
    }

    @Test
    void quitIsAnsweredAndEndsThePipeline(Client client, Client other) {
        client.write(request("QUIT") + request("SET", "k", "v"));
        assertThat(client.readUntilClosed()).isEqualTo("+OK\r\n");
        other.expect("EXISTS k => :0");
    }

    @Test
    void resetReturnsTheConnectionToItsFirstState(Client client) {
        client.expect(
                """
                HELLO 3 SETNAME used => %[...
                SELECT 2             => +OK
                SET k v              => +OK
                MULTI                => +OK
                RESET                => +RESET
                GET k                => $-1
                """);
    }

    @Test
    void timeIsTheWallClockInSecondsAndMicroseconds(Client client) {
        long before = System.currentTimeMillis();
        ParsedReply time = client.call("TIME");
        assertThat(time.item(0).number() * 1000 + time.item(1).number() / 1000)
                .isBetween(before, System.currentTimeMillis());
    }

    @Test
    void laterConnectionHasAHigherId(ServerProcess server) {
        long first = server.connect().call("CLIENT", "ID").number();
        assertThat(server.connect().call("CLIENT", "ID").number()).isGreaterThan(first);
    }

    @Test
    void nameThatWouldBreakTheClientListIsRefused(Client client) {
        client.call("CLIENT", "SETNAME", "worker");
        assertThat(client.attempt("CLIENT", "SETNAME", "two words"))
                .hasToString(
                        "-ERR Client names cannot contain spaces, newlines or special characters.");
        assertThat(client.attempt("CLIENT", "SETINFO", "LIB-NAME", "a\nb"))
                .hasToString(
                        "-ERR LIB-NAME cannot contain spaces, newlines or special characters.");
        client.expect(
                """
                CLIENT GETNAME    => "worker"
                CLIENT SETNAME '' => +OK
                CLIENT GETNAME    => $-1
                CLIENT DANCE      => -ERR unknown subcommand 'DANCE'. Try CLIENT HELP.
                """);
    }

    @Test
    void clientInfoDescribesThisConnection(ServerProcess server, Client client) {
        client.call("CLIENT", "SETNAME", "worker");
        client.call("CLIENT", "SETINFO", "LIB-NAME", "raw");
        client.call("CLIENT", "SETINFO", "LIB-VER", "1.2");
        client.call("SELECT", 4);
        assertThat(client.call("CLIENT", "INFO").text().split("\\s"))
                .contains(
                        "id=" + client.call("CLIENT", "ID").number(),
                        "addr=127.0.0.1:" + client.localPort(),
                        "laddr=127.0.0.1:" + server.port(),
                        "name=worker",
                        "db=4",
                        "multi=-1",
                        "cmd=client|info",
                        "user=default",
                        "resp=2",
                        "lib-name=raw",
                        "lib-ver=1.2");
    }

    @Test
    void clientListShowsOtherConnectionsAndFiltersById(Client client, Client other) {
        long id = other.call("CLIENT", "ID").number();
        client.call("CLIENT", "SETNAME", "asking");
        other.call("CLIENT", "SETNAME", "queuing");
        other.call("MULTI");
        other.call("PING");
        assertThat(client.call("CLIENT", "LIST").text())
                .contains(" name=asking ", " name=queuing ");
        assertThat(client.call("CLIENT", "LIST", "ID", id).text())
                .hasLineCount(1)
                .contains(" name=queuing ", " flags=x ", " multi=1 ");
    }

    @Test
    void clientKillClosesTheConnectionsItNames(Client client, Client byId, Client byAddress) {
        long id = byId.call("CLIENT", "ID").number();
        byAddress.call("PING");
        String address = "127.0.0.1:" + byAddress.localPort();
        assertThat(client.call("CLIENT", "KILL", "ID", id)).hasToString(":1");
        assertThat(client.call("CLIENT", "KILL", address)).hasToString("+OK");
        assertThat(byId.readUntilClosed()).isEmpty();
        assertThat(byAddress.readUntilClosed()).isEmpty();
        client.expect(
                """
                CLIENT KILL ID 999999999 => :0
                CLIENT KILL 127.0.0.1:0  => -ERR No such client
                """);
    }

    @Test
    void clientKillSparesTheCallerUnlessToldOtherwise(Client client) {
        long id = client.call("CLIENT", "ID").number();
        assertThat(client.call("CLIENT", "KILL", "ID", id)).hasToString(":0");
        client.write(request("CLIENT", "KILL", "ID", id, "SKIPME", "no"));
        assertThat(client.readUntilClosed()).isEqualTo(":1\r\n");
    }
}
