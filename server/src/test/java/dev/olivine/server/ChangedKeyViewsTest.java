package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/**
 * Entries are edited in place, and with assertions on their freed bytes are overwritten. So these
 * tests fail if a command reads a stored value after it has changed that key.
 */
class ChangedKeyViewsTest {
    private static final String NEARBY = " FROMLONLAT 13 52 BYRADIUS 500 km";
    private static final List<String> DATA =
            List.of(
                    "SET text 0123456789",
                    "SETRANGE long 70000 end",
                    "SETRANGE long 0 start",
                    "RPUSH list 3 1 2 10",
                    "SADD set b a c",
                    "GEOADD places 13 52 berlin 14.4 50 prague 10 53.5 hamburg 2.3 48.8 paris",
                    "PFADD sparse a b c",
                    "PFADD dense d e f",
                    "PFDEBUG TODENSE dense");

    /** In each command, "@" is the destination, and the key before the colon is a source. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "text: BITOP NOT @ text",
                "text: BITOP XOR @ text long",
                "long: BITOP DIFF @ long text",
                "list: SORT list DESC STORE @",
                "set: SORT set ALPHA STORE @",
                "text: SORT list GET te* GET # STORE @",
                "places: GEOSEARCHSTORE @ places" + NEARBY,
                "places: GEOSEARCHSTORE @ places" + NEARBY + " DESC STOREDIST",
                "places: GEORADIUSBYMEMBER places berlin 500 km STORE @",
                "sparse: PFMERGE @ sparse",
                "sparse: PFMERGE @ sparse dense",
                "dense: PFMERGE @ dense sparse"
            })
    void aSourceThatIsAlsoTheDestinationGetsWhatAnotherKeyWould(String example) throws IOException {
        String source = example.split(": ", 2)[0];
        String command = example.split(": ", 2)[1];
        MemoryDisk disk = new MemoryDisk(1);
        Map<String, List<Object>> state;
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(DATA);
            String reply = server.client.call(command.replace("@", "other"));
            assertThat(server.client.call(command.replace("@", source)))
                    .isEqualTo(reply)
                    .doesNotStartWith("-");
            state = server.client.state();
            assertThat(state.get("0/" + source)).isNotNull().isEqualTo(state.get("0/other"));
        }
        assertRestartGives(disk, state);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GETSET @ new",
                "SET @ new GET",
                "GETDEL @",
                "GETEX @ EX 100",
                "GETEX @ PXAT 1"
            })
    void aCommandThatChangesAStringRepliesWithItAsItWas(String command) throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            server.client.pipeline(DATA);
            for (String key : List.of("text", "long")) {
                String before = server.client.call("GET " + key);
                assertThat(server.client.call(command.replace("@", key))).isEqualTo(before);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"text", "long", "list", "set", "places", "dense"})
    void aValueSurvivesBeingCopiedRenamedAndMoved(String key) throws IOException {
        try (TestServer server = new TestServer(new MemoryDisk(1))) {
            server.client.pipeline(DATA);
            List<Object> value = server.client.state().get("0/" + key);
            server.client.pipeline(
                    List.of(
                            "COPY " + key + " copy",
                            "RENAME copy " + key,
                            "COPY " + key + " " + key + " DB 1",
                            "MOVE " + key + " 2"));
            assertThat(server.client.state())
                    .doesNotContainKey("0/" + key)
                    .containsEntry("1/" + key, value)
                    .containsEntry("2/" + key, value);
        }
    }

    @Test
    void aResultThatIsLoggedIsNotOverwrittenByTheNextInItsTransaction() throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        Map<String, List<Object>> state;
        try (TestServer server = new TestServer(disk, "--hll-sparse-max-bytes", "0")) {
            server.client.pipeline(DATA);
            server.client.pipeline(
                    List.of(
                            "MULTI",
                            "BITOP DIFF a long text",
                            "BITOP NOT b long",
                            "PFMERGE c none",
                            "PFMERGE d dense sparse",
                            "EXEC"));
            state = server.client.state();
            assertThat(state).containsKeys("0/a", "0/b", "0/c", "0/d");
        }
        assertRestartGives(disk, state);
    }

    @Test
    void theFieldDeadlinesOfARestoredHashAreLoggedAsTheyWereRestored() throws IOException {
        MemoryDisk disk = new MemoryDisk(1);
        Map<String, List<Object>> state;
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(
                    List.of("HSET h first 1 second 2", "HEXPIRE h 1000 FIELDS 2 first second"));
            byte[] payload = server.client.call("DUMP h").getBytes(ISO_8859_1);
            String escaped = HexFormat.of().withPrefix("\\x").formatHex(payload);
            server.client.pipeline(
                    List.of(
                            "MULTI",
                            "RESTORE copy 0 \"" + escaped + "\"",
                            "COPY copy kept",
                            "HDEL copy first",
                            "HSET copy third 3",
                            "EXEC"));
            state = server.client.state();
            assertThat(state.get("0/kept")).isEqualTo(state.get("0/h"));
        }
        assertRestartGives(disk, state);
    }

    private static void assertRestartGives(MemoryDisk disk, Map<String, List<Object>> state)
            throws IOException {
        try (TestServer server = new TestServer(disk)) {
            assertThat(server.client.state()).isEqualTo(state);
        }
    }
}
