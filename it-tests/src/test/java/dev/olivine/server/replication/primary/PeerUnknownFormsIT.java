package dev.olivine.server.replication.primary;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Holds what {@link ReplicaKind} says that a peer lacks against the peer itself. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerUnknownFormsIT {
    /** These are logged as DELs, and no peer has them to send. */
    private static final Set<String> NEVER_IN_A_STREAM = Set.of("delprefix", "purgeexpired");

    /** At least one peer takes each. Those that both take have data that looks like an option. */
    private static final String COMMANDS =
            """
            SET k ifne
            SET ifne ifdeq PXAT 4200000000000
            SET k v IFEQ v
            SET k v ifne v
            SET k v IFDEQ 0000000000000000
            SET k v KEEPTTL IFDNE 0000000000000000
            BITOP AND diff one andor
            BITOP DIFF k a b
            BITOP DIFF1 k a b
            BITOP ANDOR k a b
            BITOP ONE k a
            XADD acked 1-1 acked keepref
            XADD x MINID ~ 0-1 LIMIT 0 2-1 delref idmp
            XADD x KEEPREF 3-1 f v
            XADD x NOMKSTREAM MINID 1-1 DELREF 4-1 f v
            XADD x MAXLEN = 5 ACKED 5-1 f v
            XADD x MAXLEN ~ 5 LIMIT 9 IDMP p 1 * f v
            XADD x MAXLEN 5 IDMPAUTO p * f v
            XTRIM acked MAXLEN 1
            XTRIM x KEEPREF MAXLEN 9
            XTRIM x MAXLEN 9 DELREF
            XTRIM x MINID 0 ACKED
            ZUNIONSTORE z 2 y count AGGREGATE MAX
            ZUNIONSTORE z 1 y AGGREGATE COUNT
            ZINTERSTORE z 1 y WEIGHTS 2 AGGREGATE COUNT
            HSETEX h PXAT 4200000000000 FIELDS 2 a 0 b c
            HSETEX h FIELDS 1 a 1 PXAT 4200000000000
            HPEXPIREAT h 4200000000000 GT FIELDS 2 fields 0
            HPEXPIREAT h 4200000000000 FIELDS 1 a GT
            HGETDEL h fields 1 x
            HGETDEL h junk 1 x
            HPERSIST h FIELDS 1 x
            HPERSIST h junk 1 x
            GEOSEARCHSTORE bypolygon g FROMLONLAT 1 1 BYRADIUS 1 m
            GEOSEARCHSTORE to g BYPOLYGON 3 0 0 0 3 3 0
            """;

    @ParameterizedTest
    @EnumSource(Peer.class)
    void listedCommandsAreTheWritesThatThePeerLacks(Peer peer, Client olivine, Sandbox sandbox) {
        Set<String> lacking =
                new HashSet<>(
                        olivine.call("COMMAND", "LIST", "FILTERBY", "ACLCAT", "write").texts());
        lacking.removeAll(
                Set.copyOf(sandbox.start(peer).connect().call("COMMAND", "LIST").texts()));
        lacking.removeAll(NEVER_IN_A_STREAM);
        // The commands of modules are looked for apart, as the command table has them.
        lacking.removeIf(name -> name.contains("."));

        assertThat(formsOf(peer))
                .filteredOn(form -> form.firstWord() == 0)
                .map(UnknownForm::command)
                .containsExactlyInAnyOrderElementsOf(lacking);
    }

    @ParameterizedTest
    @EnumSource(Peer.class)
    void scannerFindsJustTheFormsThatThePeerRejects(Peer peer, Client olivine, Sandbox sandbox) {
        Client judge = sandbox.start(peer).connect();
        Client other = sandbox.start(peer == Peer.VALKEY ? Peer.REDIS : Peer.VALKEY).connect();
        List<Object[]> commands = new ArrayList<>();
        COMMANDS.lines().forEach(line -> commands.add(line.split(" ")));
        for (Client source : List.of(olivine, judge, other)) {
            source.call("SET", "k", "longer than what is kept of a word");
            String payload = source.call("DUMP", "k").text();
            commands.add(new Object[] {"RESTORE", "copy", 0, payload, "REPLACE"});
            commands.add(new Object[] {"RESTORE-ASKING", "copy", 0, payload, "REPLACE"});
            commands.add(
                    new Object[] {
                        "FUNCTION", "RESTORE", source.call("FUNCTION", "DUMP").text(), "FLUSH"
                    });
        }

        Set<String> found = new HashSet<>();
        for (Object[] command : commands) {
            boolean isRejected = judge.attempt(command).isError();
            for (int pieceBytes : List.of(1, 7, 1000)) {
                String form =
                        scan(peer, Client.request("PING") + Client.request(command), pieceBytes);
                assertThat(form != null).as(Arrays.toString(command)).isEqualTo(isRejected);
                found.add(form);
            }
        }
        assertThat(formsOf(peer))
                .filteredOn(form -> form.firstWord() > 0)
                .map(UnknownForm::description)
                .isSubsetOf(found);
    }

    private static List<UnknownForm> formsOf(Peer peer) {
        return ReplicaKind.valueOf(peer.name()).unknownForms();
    }

    /** Returns the description of the first form that the scanner finds, or null. */
    private static String scan(Peer peer, String stream, int pieceBytes) {
        CommandScanner scanner = new CommandScanner(formsOf(peer));
        for (int at = 0; at < stream.length(); at += pieceBytes) {
            byte[] piece =
                    stream.substring(at, Math.min(at + pieceBytes, stream.length()))
                            .getBytes(ISO_8859_1);
            CommandScanner.FoundCommand found = scanner.scan(piece, piece.length);
            if (found != null) {
                return found.description();
            }
        }
        return null;
    }
}
