package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.generator.CommandGenerator;
import dev.olivine.it.generator.RandomArguments;
import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Contents;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Program;
import dev.olivine.it.harness.Sample;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Olivine follows each peer, and each peer's client backs Olivine up. {@code -Dseeds=N} runs more.
 */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerReplicationIT {
    private static final int SEEDS = Integer.getInteger("seeds", 3);
    private static final int STEPS = 1500;
    private static final Pattern MAY_WAIT = Pattern.compile("^B[LRZ]| BLOCK |^WAIT");
    private static final String LIBRARY =
            "#!lua name=%s\n"
                    + "redis.register_function{function_name='%<s', flags={'no-writes'},"
                    + " callback=function() return 7 end}";

    /** What is not generated. Each peer refuses the forms that are only the other's. */
    private static final String RARE_FORMS =
            """
            FLUSHALL
            HSETEX h FIELDS 2 a 1 b 2 EX 1000
            HEXPIRE h 2000 FIELDS 1 a GT
            HSETEX h FNX EX 1000 FIELDS 1 c 1
            HINCRBYFLOAT h c 1.5
            RPUSH l a b c d e f g
            BLPOP l 1
            BRPOP l 1
            BLMPOP 1 1 l LEFT COUNT 2
            BLMOVE l m LEFT RIGHT 1
            BRPOPLPUSH l m 1
            ZADD q 1 a 2 b 3 c 4 d 5 e
            BZPOPMIN q 1
            BZPOPMAX q 1
            BZMPOP 1 1 q MAX COUNT 2
            INCREX n BYFLOAT 1.5 EX 1000
            MSETEX 1 twice 1 EX 1000 EX 2000
            ZADD y 1 a 2 b
            ZADD hex 0x10 a -0X1.8p1 b 2e-324 c
            ZADD z 5 b 6 c
            ZUNIONSTORE counted 2 y z WEIGHTS 2 3 AGGREGATE COUNT
            ZINTERSTORE shared 2 y z AGGREGATE COUNT
            BITOP DIFF bits n n
            PFADD p a b
            PFCOUNT p
            XADD x NOMKSTREAM * f v
            XADD x MINID ~ 1 LIMIT 5 * f v
            XADD x KEEPREF * f v
            XADD x IDMP producer 1 * f v
            XGROUP CREATE x g 0
            XREADGROUP GROUP g c STREAMS x >
            XREADGROUP GROUP g d CLAIM 0 STREAMS x >
            XAUTOCLAIM x g e 0 0
            XADD x ACKED MAXLEN 1 * f v
            XADD w 1-1 f v
            XADD w 1-2 f v
            XGROUP CREATE w g 0
            XREADGROUP GROUP g c STREAMS w >
            XACKDEL w g IDS 1 1-1
            XDELEX w DELREF IDS 1 1-2
            HSETEX h EX 1000 EX 2000 FIELDS 1 d 1
            EVAL redis.call('set','s',1);redis.call('publish','c','m') 0
            """;

    @ParameterizedTest
    @EnumSource(Peer.class)
    void everyWriteOfAPeerIsRepeatedAndOutlastsAKill(
            Peer peer, Sandbox theirs, Sandbox twins, Sandbox ours) {
        ServerProcess primary = theirs.start(peer, "--repl-diskless-sync-delay", "0");
        ServerProcess replica = ours.start("--replicaof", "127.0.0.1", "" + primary.port());

        ServerProcess twin = twins.start(peer, "--replicaof", "127.0.0.1", "" + primary.port());
        Client writer = primary.connect();
        List<CommandGenerator> families =
                Stream.of(Peer.values())
                        .flatMap(each -> CommandGenerator.judgedBy(each).stream())
                        .toList();
        assertCatchesUp(replica, twin, primary);

        for (int seed = 0; seed < SEEDS; seed++) {
            RandomArguments random = new RandomArguments(seed);
            try (Client client = primary.connect()) {
                client.call("FLUSHALL");
                for (int i = 0; i < STEPS; i++) {
                    List<String> words = random.pick(families).next(random).words();
                    String line = String.join(" ", words).toUpperCase(Locale.ROOT);
                    // Redis caps a count of entries read that is overstated. Valkey and Olivine do
                    // not.
                    boolean differs = peer == Peer.REDIS && line.contains("ENTRIESREAD");
                    if (!differs && !MAY_WAIT.matcher(line).find()) {
                        client.write(Client.request(words.toArray()));
                    }
                }
                // Not parsed: Redis answers some malformed commands with an array that never ends.
                client.closeOutput();
                client.readUntilClosed();
            }
            assertCatchesUp(replica, twin, primary);
        }
        RARE_FORMS.lines().forEach(line -> writer.attempt((Object[]) line.split(" ")));
        writer.call("FUNCTION", "LOAD", LIBRARY.formatted("restored"));
        writer.call("FUNCTION", "RESTORE", writer.call("FUNCTION", "DUMP").text(), "REPLACE");
        writer.call("RESTORE", "copy", 100_000_000, writer.call("DUMP", "z").text());
        assertCatchesUp(replica, twin, primary);
        assertThat(replica.connect().stat("replica_full_syncs")).isOne();

        replica.connect().call("REPLICAOF", "NO", "ONE");
        replica.kill();
        ServerProcess restarted = ours.start();
        assertSameData(restarted, twin, primary);
        restarted.connect().expect("FCALL restored 0 => :7");
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void everyKindOfSyncEndsWithThePrimarysData(
            Peer peer, Sandbox theirs, Sandbox relays, Sandbox ours) {
        ServerProcess primary =
                theirs.start(peer, "--repl-diskless-sync", "no", "--repl-diskless-sync-delay", "0");
        Client writer = primary.connect();
        writer.callEach(3000, i -> List.of("SET", "k" + i, "compressible".repeat(i % 50)));
        writer.callEach(
                3000, i -> List.of("HSETEX", "h" + i % 7, "EX", 100_000, "FIELDS", 1, i, i));
        writer.call("FUNCTION", "LOAD", LIBRARY.formatted("first"));
        writer.call("ACL", "SETUSER", "follower", "on", ">sesame", "+psync", "+replconf");
        writer.call("SELECT", 3);
        ServerProcess replica =
                ours.start(
                        "--values-on-disk",
                        "yes",
                        "--maxmemory",
                        "1mb",
                        "--masteruser",
                        "follower",
                        "--masterauth",
                        "wrong-one");
        Client reader = replica.connect();

        reader.call("REPLICAOF", "127.0.0.1", primary.port());
        Await.until(
                "it is refused",
                () -> reader.info().get("master_link_error").contains("WRONGPASS"));
        reader.call("CONFIG", "SET", "masterauth", "sesame");
        awaitOffset(replica, primary);
        assertSameData(replica, primary, primary);
        reader.expect("FCALL_RO first 0 => :7");

        writer.expect(
                """
                INCR n => :1
                WAIT 1 0 => :1
                CLIENT KILL TYPE replica => :1
                INCR n => :2
                WAIT 1 0 => :1\
                """);
        assertThat(writer.call("WAITAOF", 0, 1, 0).item(1).number()).isOne();
        assertThat(reader.stat("replica_partial_syncs")).isOne();

        // A relay sends a marked snapshot, and then a stream that selects no database.
        ServerProcess relay =
                relays.start(
                        peer,
                        "--replicaof",
                        "127.0.0.1",
                        "" + primary.port(),
                        "--repl-diskless-sync-delay",
                        "0");
        Await.until(
                "the relay is up",
                () -> relay.connect().info().get("master_link_status").equals("up"));
        writer.call("INCR", "n");
        writer.call("WAIT", 2, 0);
        reader.call("REPLICAOF", "NO", "ONE");
        reader.call(
                "SET", "diverged", 1); // With no write of its own it would go on by partial sync.
        reader.call("CONFIG", "SET", "masteruser", "", "masterauth", "");
        reader.call("SLAVEOF", "127.0.0.1", relay.port());
        reader.awaitStat("replica_full_syncs", 2);
        writer.call("INCR", "n");
        assertCatchesUp(replica, relay, primary);
        assertThat(replica.program().stdout()).doesNotContain("sesame", "wrong-one");
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void peerLoadsTheBackupThatItsClientTook(Peer peer, ServerProcess olivine, Sandbox sandbox) {
        Sample.writePortablePartTo(olivine);
        olivine.connect().call("FUNCTION", "LOAD", "REPLACE", LIBRARY.formatted("saved"));
        Program all =
                sandbox.run(
                        peer.tool("cli"), "-p", olivine.port(), "--rdb", sandbox.data().snapshot());
        Program functions =
                sandbox.run(
                        peer.tool("cli"),
                        "-p",
                        olivine.port(),
                        "--functions-rdb",
                        sandbox.data().root().resolve("functions.rdb"));
        assertThat(List.of(all.exitCode(), functions.exitCode())).containsOnly(0);
        olivine.connect().call("FUNCTION", "FLUSH");

        ServerProcess loaded = sandbox.start(peer);
        assertSameData(loaded, olivine, olivine);
        loaded.connect().expect("FCALL saved 0 => :7");
        sandbox.start(peer, "--dbfilename", "functions.rdb")
                .connect()
                .expect("FCALL saved 0 => :7\nDBSIZE => :0");
    }

    private static void assertCatchesUp(
            ServerProcess replica, ServerProcess twin, ServerProcess primary) {
        awaitOffset(twin, primary);
        awaitOffset(replica, primary);
        assertSameData(replica, twin, primary);
    }

    private static void awaitOffset(ServerProcess replica, ServerProcess primary) {
        try (Client follower = replica.connect();
                Client leader = primary.connect()) {
            long offset = leader.stat("master_repl_offset");
            Await.until(
                    "the replica has caught up",
                    () -> {
                        var info = follower.info("replication");
                        assertThat(info.get("master_link_halted"))
                                .as(info.get("master_link_error"))
                                .isNotEqualTo("1");
                        return info.get("master_link_status").equals("up")
                                && Long.parseLong(info.get("slave_repl_offset")) >= offset;
                    });
        }
    }

    /**
     * A primary keeps some idle consumers to itself, so streams are held against its own replica's.
     */
    private static void assertSameData(
            ServerProcess ours, ServerProcess twin, ServerProcess theirs) {
        var actual = Contents.of(ours);
        var expected = Contents.of(theirs);
        Contents.of(twin)
                .forEach(
                        (key, entry) -> {
                            if (entry.value().getFirst().equals("stream")) {
                                expected.put(key, entry);
                            }
                        });
        assertThat(actual.keySet()).isEqualTo(expected.keySet());
        expected.forEach((key, entry) -> assertThat(actual.get(key)).as(key).isEqualTo(entry));
    }
}
