package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(Fixtures.class)
class ConfigIT {
    @Test
    void getTakesSeveralPatternsAndListsEachSettingOnce(Client client) {
        assertThat(client.call("CONFIG", "GET", "APPEND*", "appendonly", "time?ut").texts())
                .containsOnlyOnce("appendonly", "appendfsync", "timeout")
                .doesNotContain("port");
        client.expect("CONFIG GET nosuch => []");
    }

    @Test
    void getFindsASettingByAnAlias(Sandbox sandbox) {
        Client client = sandbox.start("--hash-max-listpack-entries", "7").connect();
        assertThat(client.setting("hash-max-ziplist-entries")).isEqualTo("7");
        assertThat(client.call("CONFIG", "GET", "hash-max-*-entries").fields())
                .containsOnlyKeys("hash-max-listpack-entries", "hash-max-ziplist-entries");
    }

    @Test
    void setTakesSeveralSettingsInRedisUnits(Sandbox sandbox) {
        sandbox.start()
                .connect()
                .expect(
                        """
                        CONFIG SET MAXMEMORY 50mb appendfsync ALWAYS => +OK
                        CONFIG GET maxmemory                         => ["maxmemory", "52428800"]
                        CONFIG GET appendfsync                       => ["appendfsync", "always"]
                        CONFIG SET maxmemory 50m save ''             => +OK
                        CONFIG GET maxmemory                         => ["maxmemory", "50000000"]
                        CONFIG GET save                              => ["save", ""]
                        """);
    }

    @Test
    void refusedSetChangesNoneOfItsSettings(Sandbox sandbox) {
        sandbox.start()
                .connect()
                .expect(
                        """
                        CONFIG SET timeout 99 nosuch 1       => -ERR Unknown option or number of arguments for CONFIG SET - 'nosuch'
                        CONFIG SET timeout 99 maxmemory lots => -ERR CONFIG SET failed (possibly related to argument 'maxmemory') - argument must be a memory value
                        CONFIG SET timeout 99 databases 3    => -ERR CONFIG SET failed (possibly related to argument 'databases') - can't set immutable config
                        CONFIG SET timeout 99 timeout 98     => -ERR CONFIG SET failed (possibly related to argument 'timeout') - duplicate parameter
                        CONFIG SET timeout 99 maxclients     => -ERR ...
                        CONFIG GET timeout                   => ["timeout", "0"]
                        """);
    }

    @Test
    void knobWithNoEffectIsAcceptedAndLoggedOnceButNoPatternListsIt(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--hz", "20");
        server.connect()
                .expect(
                        """
                        CONFIG GET hz                             => ["hz", "20"]
                        CONFIG GET list-compress-depth            => ["list-compress-depth", "0"]
                        CONFIG SET list-compress-depth 1 hz 30    => +OK
                        CONFIG SET list-compress-depth 2          => +OK
                        CONFIG SET list-compress-depth 3 hz often => -ERR CONFIG SET failed ...
                        CONFIG GET LIST-compress-depth            => ["LIST-compress-depth", "2"]
                        CONFIG GET list-compress-*                => []
                        """);
        assertThat(server.program().stdout() + server.program().stderr())
                .containsOnlyOnce("CONFIG SET list-compress-depth")
                .doesNotContain("CONFIG SET hz");
    }

    @Test
    void clientCannotRedirectTheServersFiles(Sandbox sandbox) {
        Client client = sandbox.start().connect();
        assertThat(client.attempt("CONFIG", "SET", "dir", sandbox.root()).toString())
                .startsWith("-ERR CONFIG SET failed");
        client.expect("CONFIG SET dbfilename other.rdb => -ERR CONFIG SET failed ...");
        assertThat(client.setting("dir")).isEqualTo(sandbox.data().root().toString());
    }
}
