package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.FourCarriers;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;
import dev.olivine.it.harness.Threads;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

@ExtendWith(Fixtures.class)
@FourCarriers
class OrderedKeysIT {
    @Test
    void boundsAreWrittenAsForZrangebylexWithMinFirstAlsoInReverse(Client client) {
        client.expect(
                """
                MSET a 1 ab 2 b 3 c 4               => +OK
                KEYRANGE - +                        => ["a", "ab", "b", "c"]
                KEYRANGE (a [b                      => ["ab", "b"]
                KEYRANGE [a (b rev                  => ["ab", "a"]
                KEYRANGE - + REV LIMIT 1            => ["c"]
                KEYRANGE (a + PREFIX a              => ["ab"]
                KEYRANGE - + PREFIX '' LIMIT 0      => []
                KEYRANGE + -                        => []
                KEYRANGE [c [a                      => []
                KEYRANGE [b + TYPE STRING           => ["b", "c"]
                KEYRANGE - + TYPE hash              => []
                KEYRANGE [b + WITHVALUES            => ["b", "3", "c", "4"]
                HELLO 3                             => %...
                KEYRANGE [b + WITHVALUES            => [["b", "3"], ["c", "4"]]
                """);
    }

    @Test
    void badArgumentsAreNamed(Client client) {
        client.expect(
                """
                KEYRANGE a +              => -ERR min or max not valid string range item
                KEYRANGE - ''             => -ERR min or max not valid string range item
                KEYRANGE -- +             => -ERR min or max not valid string range item
                KEYRANGE - + LIMIT -1     => -ERR LIMIT can't be negative
                KEYRANGE - + LIMIT 0 10   => -ERR syntax error
                KEYRANGE - + TYPE tree    => -ERR unknown type name 'tree'
                DELPREFIX ''              => -ERR the prefix is empty; FLUSHDB deletes every key
                PURGEEXPIRED -1           => -ERR the time budget is negative
                PURGEEXPIRED 1 2          => -ERR syntax error
                """);
    }

    @Test
    void keysSortAsUnsignedBytesAndPageOnFromTheLastOne(Client client) {
        List<String> keys =
                List.of(
                        "",
                        "\0",
                        "\0\0",
                        "a",
                        "\u007f",
                        "\u0080",
                        "\u00ff",
                        "\u00ff\0",
                        "\u00ff\u00ff");
        keys.reversed().forEach(key -> client.call("SET", key, "v"));
        List<String> paged = new ArrayList<>();
        List<String> page = client.call("KEYRANGE", "-", "+", "LIMIT", 2).texts();
        for (;
                !page.isEmpty();
                page = client.call("KEYRANGE", "(" + page.getLast(), "+", "LIMIT", 2).texts()) {
            paged.addAll(page);
        }
        assertThat(paged).isEqualTo(keys);
        assertThat(client.call("DELPREFIX", "\u00ff").number()).isEqualTo(3);
    }

    @Test
    void deletingAPrefixTripsWatchesSparesOtherDatabasesAndSurvivesAKill(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.callEach(3000, i -> List.of("SET", (i % 3 == 0 ? "user;" : "user:") + i, i));
        Client watcher = server.connect();
        watcher.call("WATCH", "user:1");
        client.expect(
                """
                COPY user:1 user:1 DB 1 => :1
                DELPREFIX user:         => :2000
                DELPREFIX user:         => :0
                """);
        watcher.expect("MULTI => +OK\nEXEC => *-1");
        server.kill();
        sandbox.start().connect().expect("DBSIZE => :1000\nSELECT 1 => +OK\nDBSIZE => :1");
    }

    @Test
    void onlyAQueryThatNeedsTheIndexBuildsIt(Sandbox sandbox) {
        Client client = sandbox.start().connect();
        client.callEach(20_000, i -> List.of("SET", "user:" + i, i));
        assertThat(client.call("KEYS", "*:1234*").items()).hasSize(11);
        client.call("SCAN", 0, "MATCH", "?ser*");
        assertThat(client.stat("key_index")).isZero();
        assertThat(client.call("KEYS", "user:1234?").items()).hasSize(10);
        assertThat(client.stat("key_index")).isOne();

        List<String> found = new ArrayList<>();
        int calls = 0;
        for (String cursor = ""; !cursor.equals("0"); calls++) {
            ParsedReply reply =
                    client.call("SCAN", cursor.isEmpty() ? "0" : cursor, "MATCH", "user:123*");
            cursor = reply.item(0).text();
            found.addAll(reply.item(1).texts());
        }
        assertThat(found).hasSize(111).doesNotHaveDuplicates();
        assertThat(calls).isLessThan(20);
    }

    @Test
    void aRangeNeverShowsHalfOfAnMsetOrADelprefix(ServerProcess server) {
        List<Object> mset = new ArrayList<>(List.of("MSET"));
        IntStream.range(0, 20).forEach(i -> mset.addAll(List.of("job:" + i, "v")));
        Client writer = server.connect();
        Client reader = server.connect();
        Threads threads = new Threads();
        threads.start(
                1,
                _ -> writer.callEach(4000, i -> i % 2 == 0 ? mset : List.of("DELPREFIX", "job:")));
        for (int i = 0; i < 1000; i++) {
            assertThat(reader.call("KEYRANGE", "-", "+").items().size()).isIn(0, 20);
        }
        threads.join();
    }

    @Test
    void anExpiredKeyIsNeitherShownNorCountedAsDeleted(Client client) {
        client.call("SET", "a:short", "v", "PX", 1);
        client.call("SET", "a:long", "v", "EX", 1000);
        Await.until("the key is due", () -> client.call("KEYRANGE", "-", "+").items().size() == 1);
        client.expect(
                """
                MULTI          => +OK
                KEYRANGE - +   => +QUEUED
                DELPREFIX a:   => +QUEUED
                KEYRANGE - +   => +QUEUED
                EXEC           => [["a:long"], :1, []]
                """);
    }
}
