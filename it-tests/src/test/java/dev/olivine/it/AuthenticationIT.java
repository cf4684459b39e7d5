package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@ExtendWith(Fixtures.class)
class AuthenticationIT {
    private static ServerProcess guarded;

    @BeforeAll
    static void startWithAPassword(Sandbox sandbox) {
        guarded = sandbox.start("--requirepass", "sesame");
    }

    @Test
    void commandsAreRefusedUntilTheRightPasswordIsGiven() {
        guarded.connect()
                .expect(
                        """
                        SET k v            => -NOAUTH Authentication required.
                        MULTI              => -NOAUTH Authentication required.
                        AUTH sesam         => -WRONGPASS invalid username-password pair or user is disabled.
                        AUTH nobody sesame => -WRONGPASS invalid username-password pair or user is disabled.
                        PING               => -NOAUTH Authentication required.
                        AUTH sesame        => +OK
                        GET k              => $-1
                        AUTH wrong         => -WRONGPASS ...
                        PING               => +PONG
                        """);
    }

    @Test
    void theLogSaysWhenASavedUserOverrulesRequirepass(Sandbox sandbox) {
        String users = sandbox.file("users.acl", "user default on >old ~* +@all\n");
        ServerProcess server = sandbox.start("--aclfile", users, "--requirepass", "new");
        server.connect().expect("AUTH new => -WRONGPASS ...");
        assertThat(server.program().stdout()).contains("requirepass has no effect");
    }

    @Test
    void helloLogsInAndSwitchesProtocolOrDoesNeither() {
        guarded.connect()
                .expect(
                        """
                        HELLO 3                     => -NOAUTH ...
                        HELLO 3 AUTH default wrong  => -WRONGPASS ...
                        AUTH default sesame         => +OK
                        GET absent                  => $-1
                        RESET                       => +RESET
                        GET absent                  => -NOAUTH Authentication required.
                        HELLO 3 AUTH default sesame => %[...
                        GET absent                  => _
                        """);
    }

    @ParameterizedTest
    @CsvSource({"'*11\r\n', multibulk", "'*2\r\n$4\r\nAUTH\r\n$16385\r\n', bulk"})
    void requestsAreHeldSmallBeforeLogin(String start, String kind) {
        Client client = guarded.connect();
        client.write(start);
        assertThat(client.readUntilClosed())
                .isEqualTo("-ERR Protocol error: unauthenticated " + kind + " length\r\n");
    }

    @Test
    void largeRequestMayFollowAuthInTheSamePipeline() {
        Client client = guarded.connect();
        String large = "x".repeat(20_000);
        client.write(request("AUTH", "sesame") + request("ECHO", large));
        assertThat(client.read()).hasToString("+OK");
        assertThat(client.read().text()).isEqualTo(large);
    }

    @Test
    void authWithoutAConfiguredPasswordIsAnError(Client client) {
        client.expect("AUTH x => -ERR AUTH <password> called without any password configured ...");
    }

    @Test
    void passwordSetLiveAppliesToNewConnections(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        server.connect()
                .expect(
                        """
                        CONFIG SET requirepass fresh => +OK
                        PING                         => +PONG
                        """);
        server.connect()
                .expect(
                        """
                        PING                      => -NOAUTH Authentication required.
                        AUTH fresh                => +OK
                        CONFIG SET requirepass '' => +OK
                        """);
        server.connect().expect("PING => +PONG");
    }
}
