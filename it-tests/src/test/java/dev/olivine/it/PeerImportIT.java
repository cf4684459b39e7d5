package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Rewrites;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Olivine starts on whatever a peer leaves behind, and exchanges single keys with it. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerImportIT {
    /** Commands that a peer logs in a form of its own. Those that it lacks are passed over. */
    private static final String REWRITTEN =
            """
            SET a 1 EX 100000
            ZADD zset:5 inf top -inf bottom
            SPOP set:600 3
            SET a 2 GET IFEQ 1
            EXPIRE a 100000 NX
            MSETEX 2 m1 1 m2 2 NX PX 100000000
            INCREX n BYINT 5 EX 100000
            HSETEX timed EX 100000 FIELDS 2 a 1 b 2
            HSET timed c 3
            HSETEX timed FNX EX 200000 FIELDS 1 d 4
            HINCRBYFLOAT timed a 1.5
            HGETEX timed PERSIST FIELDS 1 b
            RPUSH queue 1 -200 70000 9000000 5000000000 six 7
            BLMPOP 0 1 queue RIGHT COUNT 1
            BRPOPLPUSH queue done 0
            SORT queue STORE sorted
            PFADD unique a b c
            PFCOUNT unique
            GEOADD places 13 38 a
            GEORADIUS places 13 38 1 km STORE near
            MSET x abcdefghijk y zz z 0123456789
            BITOP DIFF diff x y z
            BITOP DIFF1 diff1 y x z
            BITOP ANDOR andor x y z
            BITOP ONE one x y z
            XADD events MAXLEN ~ 10 * a 1
            XADD events 4000000000000-1 a 2
            XGROUP CREATE events g 0
            XREADGROUP GROUP g c COUNT 2 STREAMS events >
            XAUTOCLAIM events g d 0 0 COUNT 1
            DEL jobs
            XADD jobs 1-1 a 1
            XADD jobs 2-1 a 2
            XADD jobs 3-1 a 3
            XADD jobs 4-1 a 4
            XGROUP CREATE jobs g 0
            XGROUP CREATE jobs h 0
            XREADGROUP GROUP g c STREAMS jobs >
            XREADGROUP GROUP h c COUNT 3 STREAMS jobs >
            XACKDEL jobs g ACKED IDS 2 1-1 9-1
            XACKDEL jobs h ACKED IDS 2 1-1 2-1
            XACKDEL jobs h IDS 1 4-1
            XDELEX jobs IDS 1 3-1 DELREF
            """;

    private enum Form {
        DUMP,
        DIRECTORY,
        /** With a base of commands. */
        PLAIN_DIRECTORY,
        SINGLE_FILE
    }

    @ParameterizedTest
    @CsvSource({
        "VALKEY, DUMP",
        "REDIS, DUMP",
        "VALKEY, DIRECTORY",
        "REDIS, DIRECTORY",
        "VALKEY, PLAIN_DIRECTORY",
        "REDIS, PLAIN_DIRECTORY",
        "REDIS, SINGLE_FILE"
    })
    void olivineServesWhatThePeerHad(Peer peer, Form form, Sandbox sandbox) throws IOException {
        ServerProcess source =
                sandbox.start(
                        peer,
                        "--appendonly",
                        form == Form.DUMP ? "no" : "yes",
                        "--aof-timestamp-enabled",
                        "yes",
                        "--aof-use-rdb-preamble",
                        form == Form.PLAIN_DIRECTORY ? "no" : "yes");
        Client client = source.connect();
        fill(source);
        if (form != Form.DUMP) {
            Rewrites.rewrite(client);
            client.call("RESTORE", "restored", 100_000_000, client.call("DUMP", "timed").text());
            fill(source);
        }
        client.call("COPY", "list:5", "elsewhere", "DB", 3);
        client.call("SAVE"); // Beside a log, it must be found to hold the same data.
        var before = Contents.of(source);
        source.stop();
        if (form == Form.SINGLE_FILE) {
            join(sandbox.data());
        }

        ServerProcess olivine =
                sandbox.start("--values-on-disk", peer == Peer.REDIS ? "yes" : "no");
        assertThat(Contents.of(olivine)).containsExactlyInAnyOrderEntriesOf(before);
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void everyKindOfKeyMigratesToOlivineAndBack(Peer peer, ServerProcess olivine, Sandbox sandbox) {
        ServerProcess other = sandbox.start(peer);
        fill(other);
        Client theirs = other.connect();
        Client ours = olivine.connect();
        ours.call("FLUSHALL");
        List<String> keys = theirs.call("KEYS", "*").texts();
        // MIGRATE sends the time to live, so a key's own deadline shifts.
        theirs.callEach(keys.size(), i -> List.of("PERSIST", keys.get(i)));
        var before = Contents.of(other);

        migrate(theirs, olivine, keys);
        assertThat(theirs.call("DBSIZE").number()).isZero();
        migrate(ours, other, keys);
        assertThat(ours.call("DBSIZE").number()).isZero();
        assertThat(Contents.of(other)).containsExactlyInAnyOrderEntriesOf(before);
    }

    private static void migrate(Client from, ServerProcess to, List<String> keys) {
        List<Object> words =
                new ArrayList<>(List.of("MIGRATE", "127.0.0.1", to.port(), "", 0, 60_000, "KEYS"));
        words.addAll(keys);
        assertThat(from.call(words.toArray())).hasToString("+OK");
    }

    private static void fill(ServerProcess server) {
        try (Client client = server.connect()) {
            // On either side of the size at which a peer stops packing a collection.
            for (int size : new int[] {5, 600}) {
                client.callEach(size, i -> List.of("HINCRBY", "hash:" + size, "f" + i, i));
                client.callEach(
                        size,
                        i ->
                                List.of(
                                        "HSETEX",
                                        "timed:" + size,
                                        "EX",
                                        100_000 + i % 3,
                                        "FIELDS",
                                        1,
                                        "f" + i,
                                        i));
                client.call("HSET", "timed:" + size, "lasting", "yes");
                client.callEach(size, i -> List.of("RPUSH", "list:" + size, "element " + i));
                client.callEach(size, i -> List.of("SADD", "set:" + size, "m" + i));
                client.callEach(size, i -> List.of("SADD", "integers:" + size, i * i - 9));
                client.callEach(
                        size, i -> List.of("ZINCRBY", "zset:" + size, i % 7 - 2.5, "m" + i));
                client.call("APPEND", "string:" + size, "ab".repeat(size));
            }
            REWRITTEN.lines().forEach(line -> client.attempt((Object[]) line.split(" ")));
            client.call("RPUSH", "wide", "x".repeat(16_378), "y".repeat(70), "z".repeat(5000));
        }
    }

    /** Before version 7, Redis kept the base and the commands since in one file. */
    private static void join(DataFiles data) throws IOException {
        DataFiles.write(
                data.root().resolve("appendonly.aof"),
                DataFiles.read(data.file(".2.base")) + DataFiles.read(data.file(".2.incr")));
        for (Path file : data.files("appendonly.aof.")) {
            Files.delete(file);
        }
    }
}
