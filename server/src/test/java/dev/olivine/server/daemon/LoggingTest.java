package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.config.file.CommandLine;

import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.Logger;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

class LoggingTest {
    /** Stands for Ratis's class, which this module does not depend on. */
    private static final class ServerNotReadyException extends IOException {}

    @ParameterizedTest
    @CsvSource({"notice, false", "verbose, true"})
    void aCallToAClosingReplicaIsLoggedOnlyWhenVerbose(
            String level, boolean isLogged, @TempDir Path dir) throws Exception {
        Logging logging = new Logging();
        logging.configure(
                CommandLine.parse(
                        List.of("--dir", dir.toString(), "--logfile", "log", "--loglevel", level)));

        Logger ratis = logging.getLogger("org.apache.ratis.server.RaftServer");
        ratis.error("heartbeat", new ServerNotReadyException());
        ratis.error("append", new IOException());

        String log = Files.readString(dir.resolve("log"));
        assertThat(log).contains("IOException");
        assertThat(log.contains("ServerNotReadyException")).isEqualTo(isLogged);
    }
}
