package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.Olivine;
import dev.olivine.OlivineException;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** A peer replays our log long after the deadlines that its fields had along the way. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerFieldExpiryIT {
    private static final int KEYS = 1500;

    /** The deadlines have passed by the replay, lie ahead of it, or are more than Redis takes. */
    private static final List<String> SECONDS = List.of("60", "90", "9000000", "90000000000");

    private static final List<String> COMMANDS =
            List.of(
                    "HSET %k %f 1",
                    "HSETNX %k %f 2",
                    "HINCRBY %k %f 3",
                    "HINCRBYFLOAT %k %f 4",
                    "HSETEX %k EX %s FIELDS 2 a 5 %f 5",
                    "HSETEX %k KEEPTTL FIELDS 1 %f 6",
                    "HSETEX %k FXX FIELDS 1 %f 7",
                    "HEXPIRE %k %s FIELDS 2 a %f",
                    "HEXPIRE %k %s GT FIELDS 1 %f",
                    "HEXPIRE %k 0 FIELDS 1 %f",
                    "HPERSIST %k FIELDS 2 a %f",
                    "HGETEX %k EX %s FIELDS 1 %f",
                    "HGETEX %k PERSIST FIELDS 1 %f",
                    "HGETDEL %k FIELDS 1 %f",
                    "HDEL %k %f",
                    "EXPIRE %k 9000000",
                    "COPY %k %k REPLACE",
                    "RENAME %k %k",
                    "SORT order BY %k*->%f GET %k*->%f STORE sorted-%k");

    private final Random random = new Random(1);

    @ParameterizedTest
    @EnumSource(Peer.class)
    void peerFindsTheValuesThatOlivineFinds(Peer peer, Sandbox sandbox) {
        Instant yesterday = Instant.now().minus(Duration.ofDays(1));
        try (Olivine db =
                Olivine.builder().directory(sandbox.data().root()).clock(() -> yesterday).start()) {
            db.execute("RPUSH", "order", "");
            runCommands(db);
            db.merge();
            runCommands(db);
        }
        ServerProcess olivine = sandbox.start();
        Map<String, List<String>> expected = values(olivine);
        olivine.kill();

        assertThat(expected).hasSizeGreaterThan(KEYS / 2);
        assertThat(values(sandbox.start(peer, "--appendonly", "yes")))
                .containsExactlyInAnyOrderEntriesOf(expected);
    }

    private void runCommands(Olivine db) {
        for (int i = 0; i < 8 * KEYS; i++) {
            String[] words = pick(COMMANDS).split(" ", -1);
            Arrays.setAll(words, at -> fill(words[at]));
            try {
                db.execute(words[0], Arrays.stream(words).skip(1).toArray());
            } catch (OlivineException e) {
                assertThat(e).hasMessageMatching(".*(no such key|are the same).*");
            }
        }
    }

    private String fill(String word) {
        return word.replace("%k", "k" + random.nextInt(KEYS))
                .replace("%f", pick(List.of("a", "b")))
                .replace("%s", pick(SECONDS));
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Leaves out a hash whose fields are all due, which each server removes in its own time. */
    private static Map<String, List<String>> values(ServerProcess server) {
        Map<String, List<String>> values = new TreeMap<>();
        Contents.of(server).forEach((key, entry) -> values.put(key, entry.value()));
        values.values().removeIf(value -> value.size() == 1);
        return values;
    }
}
