package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Gives Olivine and Valkey the same users, and asks both what those may do. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerAclIT {
    private static final int SEEDS = Integer.getInteger("seeds", 150);
    private static final List<String> RULES =
            words(
                    """
                    on off nopass resetpass >a >b reset skip-sanitize-payload clearselectors
                    +@all +@all +@all allcommands -@all +@read -@read +@write -@WRITE +@slow -@fast
                    -@dangerous +@pubsub +@string +get -GET +set -config +config +config|get
                    -config|get -client|id +select|1 -select +echo|A -debug +cluster|slots
                    ~a* ~b %R~a* %W~a* %r~b %W~c ~? allkeys resetkeys &a* &b allchannels resetchannels
                    db=0 db=1,0 db=0,2 alldbs (+@all_~c_&c) (+get_%R~*) (+@write_~b_db=0) ()
                    +nope -@nope +config|nope +config|get|x -select|1 +get| %X~a db=a db=-1 (on) (+get
                    """);
    private static final List<String> REQUESTS =
            words(
                    """
                    GET_a1 GET_b SET_a1_x SET_b_x_GET SET_c_x MSET_a_1_b_2_c_3 MGET_c_a EXISTS_c_zz
                    RENAME_a_c LPOP_b BLMOVE_a_c_LEFT_LEFT_0 ZUNIONSTORE_c_2_a_b BITFIELD_a_GET_u8_0
                    BITFIELD_c_SET_u8_0_1 SORT_a_STORE_c EVAL_x_1_b PUBLISH_a1_x SPUBLISH_c_x
                    SUBSCRIBE_b_a1_c PSUBSCRIBE_a* PSUBSCRIBE_ab* UNSUBSCRIBE_z SELECT_1 SELECT_2
                    SELECT_99 MOVE_a_2 SWAPDB_0_1 FLUSHALL FLUSHDB KEYS_* CONFIG_GET_x CLIENT_ID
                    CONFIG_SET_x_y ECHO_a ECHO_b AUTH_x QUIT NOPE GET GEORADIUS_a_0_0_1_m_STORE_c
                    """);
    private static final String SCENE =
            """
            admin ACL SETUSER u reset on >p +@all ~a %R~r &c* -set db=0,1
            user AUTH u wrong
            user HELLO 2 AUTH nobody p
            user AUTH u p
            user ACL WHOAMI
            user SET a 1
            user INCR r
            user PUBLISH x y
            user SELECT 2
            user MULTI
            user GET b
            user EXEC
            user MULTI
            user INCR a
            user PUBLISH c y
            user ECHO x
            user SELECT 1
            admin ACL SETUSER u resetkeys resetchannels -echo db=0
            user EXEC
            user MULTI
            admin ACL SETUSER u -exec
            user EXEC
            admin ACL DELUSER u default
            admin ACL GENPASS 0
            admin ACL GENPASS 1 2
            admin ACL CAT nope
            admin ACL LOG x
            admin ACL LOG -1
            admin ACL GETUSER nobody
            admin ACL DRYRUN nobody GET a
            admin ACL SETUSER default off
            user RESET
            user PING
            user AUTH x
            admin ACL SETUSER default on
            user PING
            """;

    @Test
    void theSameRulesAreShownAndEnforcedAlike(ServerProcess olivine, Sandbox sandbox) {
        ServerProcess valkey = sandbox.start(Peer.VALKEY);
        assertSame(play(olivine), play(valkey), "the scene");
        Client ours = olivine.connect();
        Client theirs = valkey.connect();
        assertThat(ours.call("ACL", "CAT").texts())
                .filteredOn(category -> !List.of("json", "search").contains(category))
                .isEqualTo(theirs.call("ACL", "CAT").texts());
        for (int seed = 0; seed < SEEDS; seed++) {
            assertSame(tryRules(ours, seed), tryRules(theirs, seed), "seed " + seed);
        }
        ours.call("ACL", "DELUSER", "u");
    }

    @Test
    void aRuleMayNameEveryCommandAndCategoryOfEitherPeer(Client olivine, Sandbox sandbox) {
        for (Peer peer : Peer.values()) {
            Client client = sandbox.start(peer).connect();
            Stream<String> names =
                    Stream.concat(
                            client.call("COMMAND", "LIST").texts().stream(),
                            client.call("ACL", "CAT").texts().stream().map(name -> "@" + name));
            assertThat(names.filter(n -> olivine.attempt("ACL", "SETUSER", "u", "-" + n).isError()))
                    .isEmpty();
        }
        olivine.call("ACL", "DELUSER", "u");
    }

    private static void assertSame(List<String> ours, List<String> theirs, String subject) {
        for (int i = 0; i < Math.min(ours.size(), theirs.size()); i++) {
            assertThat(ours.get(i)).as(subject).isEqualTo(theirs.get(i));
        }
        assertThat(ours).hasSameSizeAs(theirs);
    }

    private static List<String> play(ServerProcess server) {
        Map<String, Client> clients = Map.of("admin", server.connect(), "user", server.connect());
        clients.get("admin").call("ACL", "LOG", "RESET");
        List<String> seen = new ArrayList<>();
        for (String line : SCENE.lines().toList()) {
            String[] parts = line.split(" ", 2);
            seen.add(line + " => " + clients.get(parts[0]).attempt((Object[]) parts[1].split(" ")));
        }
        for (ParsedReply entry : clients.get("admin").call("ACL", "LOG", 99).items()) {
            seen.add(entry.items().subList(0, 10).toString());
        }
        return seen;
    }

    private static List<String> tryRules(Client client, int seed) {
        Random random = new Random(seed);
        client.call("HELLO", 2 + seed % 2);
        client.call("ACL", "DELUSER", "u");
        client.call("ACL", "SETUSER", "u");
        List<List<String>> commands = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            commands.add(List.of("ACL", "SETUSER", "u", pick(random), pick(random)));
        }
        commands.add(List.of("ACL", "GETUSER", "u"));
        commands.add(List.of("ACL", "LIST"));
        for (String request : REQUESTS) {
            commands.add(List.of(("ACL DRYRUN u " + request).split(" ", -1)));
        }
        client.write(
                String.join("", commands.stream().map(c -> Client.request(c.toArray())).toList()));
        return commands.stream().map(command -> command + " => " + client.read()).toList();
    }

    private static String pick(Random random) {
        return RULES.get(random.nextInt(RULES.size()));
    }

    /** An underscore stands for a space. */
    private static List<String> words(String text) {
        return Stream.of(text.strip().split("\\s+")).map(word -> word.replace('_', ' ')).toList();
    }
}
