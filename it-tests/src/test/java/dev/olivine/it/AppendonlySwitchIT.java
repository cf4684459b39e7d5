package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;

/** Each run appends a letter to one key, so that a lost write or an older copy shows. */
@ExtendWith(Fixtures.class)
@Tag("slow")
class AppendonlySwitchIT {
    @Test
    void switchingBetweenCleanRunsKeepsTheNewestData(Sandbox sandbox) {
        String history = "";
        for (String appendonly : List.of("no", "yes", "no", "yes", "no")) {
            ServerProcess server = sandbox.start("--appendonly", appendonly);
            assertThat(append(server, "x")).isEqualTo(history + "x");
            history += "x";
            server.stop();
        }
    }

    @Test
    void runWithoutALogThatCrashesBeforeItSavesKeepsWhatTheLogHeld(Sandbox sandbox) {
        ServerProcess logging = sandbox.start();
        append(logging, "a");
        logging.connect().call("SAVE");
        append(logging, "b");
        logging.kill();

        for (String appendonly : List.of("no", "no", "yes")) {
            ServerProcess server = sandbox.start("--appendonly", appendonly, "--save", "");
            server.connect().expect("GET history => \"ab\"");
            server.kill();
        }
    }

    @Test
    void switchingOnLiveMakesEarlierAndLaterWritesDurable(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--appendonly", "no");
        Client admin = server.connect();
        append(server, "a");
        admin.call("SAVE");
        append(server, "b");
        admin.call("CONFIG", "SET", "appendonly", "yes");
        assertThat(admin.stat("aof_enabled")).isOne();
        append(server, "c");
        server.kill();

        // The flag is as it was, as it would be after a crash and an unchanged settings file.
        sandbox.start("--appendonly", "no").connect().expect("GET history => \"abc\"");
    }

    @Test
    void switchingOffLiveKeepsWhatWasLoggedThroughACrash(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--appendonly", "yes", "--save", "");
        append(server, "a");
        Client admin = server.connect();
        admin.call("CONFIG", "SET", "appendonly", "no");
        assertThat(admin.stat("aof_enabled")).isZero();
        server.kill();
        sandbox.start("--appendonly", "no").connect().expect("GET history => \"a\"");
    }

    @Test
    void logLeftBehindByALiveSwitchNeverHidesANewerSnapshot(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        append(server, "a");
        server.connect().call("CONFIG", "SET", "appendonly", "no");
        append(server, "b");
        server.stop();
        sandbox.start().connect().expect("GET history => \"ab\"");
    }

    @Test
    void switchingBackAndForthLiveRepeatsNoWrite(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        for (String appendonly : List.of("no", "yes", "no", "no", "yes", "yes")) {
            server.connect().call("CONFIG", "SET", "appendonly", appendonly);
            append(server, appendonly.substring(0, 1));
        }
        server.kill();
        sandbox.start().connect().expect("GET history => \"nynnyy\"");
    }

    private static String append(ServerProcess server, String letter) {
        Client client = server.connect();
        client.call("APPEND", "history", letter);
        return client.call("GET", "history").text();
    }
}
