package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.util.List;

class FunctionTest {
    private final MemoryDisk disk = new MemoryDisk(1);

    /** Loads a library with one function, which returns an expression. */
    static String load(String library, String function, String result) {
        return "FUNCTION LOAD REPLACE \"#!lua name=%s\\nlocal n=0 redis.register_function('%s', function(keys, args) n=n+1 return %s end)\""
                .formatted(library, function, result);
    }

    @Test
    void librariesComeBackFromTheLogAndFromItsBase() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            live.client.pipeline(List.of(load("a", "f", "1"), load("b", "g", "2"), "BGREWRITEAOF"));
            live.client.awaitRewrite();
            live.client.pipeline(
                    List.of(
                            load("c", "h", "3"),
                            load("a", "f", "4"),
                            load("d", "i", "5"),
                            "FUNCTION DELETE d",
                            "FLUSHALL"));

            try (TestServer restarted = new TestServer(disk.afterKill())) {
                assertThat(
                                restarted.client.pipeline(
                                        List.of(
                                                "FCALL f 0",
                                                "FCALL G 0",
                                                "FCALL h 0",
                                                "FCALL i 0")))
                        .containsExactly(":4", ":2", ":3", "-ERR Function not found");
                assertThat(restarted.client.call("FUNCTION LIST WITHCODE"))
                        .isEqualTo(live.client.call("FUNCTION LIST WITHCODE"));
            }
        }
    }

    @Test
    void aLibraryKeepsItsVariablesUntilItIsItselfReplaced() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            String counter = load("a", "count", "n");
            assertThat(
                            live.client.pipeline(
                                    List.of(
                                            counter,
                                            "FCALL count 0",
                                            load("b", "g", "1"),
                                            "FCALL count 0",
                                            counter,
                                            "FCALL count 0")))
                    .containsExactly("a", ":1", "b", ":2", "a", ":1");
        }
    }

    @Test
    void aLibraryThatIsRefusedChangesNothing() throws IOException {
        try (TestServer live = new TestServer(disk)) {
            live.client.pipeline(List.of(load("a", "f", "1"), load("b", "g", "2")));

            assertThat(live.client.call(load("a", "G", "3")))
                    .isEqualTo("-ERR Function G already exists");
            assertThat(live.client.call(load("a", "f", "+")))
                    .startsWith("-ERR Error compiling function");
            assertThat(
                            live.client.call(
                                    "FUNCTION LOAD REPLACE \"#!lua name=a\\n"
                                            + "redis.call('set','k',1)\""))
                    .contains("nonexistent global variable 'call'");
            assertThat(live.client.pipeline(List.of("FCALL f 0", "FCALL g 0", "DBSIZE")))
                    .containsExactly(":1", ":2", ":0");
        }
    }

    @Test
    void aLibraryThatTheLogLostIsGoneAgain() throws IOException {
        disk.cannotMap();
        try (TestServer live = new TestServer(disk)) {
            live.client.call(load("a", "f", "'old'"));
            disk.fault =
                    (_, _) -> {
                        throw new IOException("No space left on device");
                    };
            assertThat(live.client.call(load("a", "f", "'new'"))).startsWith("-MISCONF");
            disk.fault = (_, _) -> {};
            live.client.await("SET k v", "OK");

            assertThat(live.client.call("FCALL f 0")).isEqualTo("old");
        }
    }
}
