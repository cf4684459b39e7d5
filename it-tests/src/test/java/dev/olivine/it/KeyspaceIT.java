package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

@ExtendWith(Fixtures.class)
class KeyspaceIT {
    @Test
    void repeatedKeyCountsEachTimeItIsFound(Client client) {
        client.expect(
                """
                MSET a 1 b 2 c 3  => +OK
                EXISTS a a absent => :2
                TOUCH a b absent  => :2
                TYPE a            => +string
                DEL a a absent    => :1
                UNLINK a b        => :1
                TYPE a            => +none
                DBSIZE            => :1
                RANDOMKEY         => "c"
                """);
    }

    @Test
    void renameReplacesTheTargetAndItsDeadline(Client client) {
        client.expect(
                """
                SET a 1         => +OK
                SET b 2 EX 1000 => +OK
                RENAMENX a b    => :0
                RENAME a a      => +OK
                RENAMENX a a    => :0
                RENAME a b      => +OK
                TTL b           => :-1
                RENAME a b      => -ERR no such key
                RENAMENX b c    => :1
                MGET a b c      => [$-1, $-1, "1"]
                """);
    }

    @Test
    void copyIsIndependentOfItsSource(Client client) {
        client.expect(
                """
                MSET a one b two => +OK
                COPY a b         => :0
                COPY a b REPLACE => :1
                COPY a a         => -ERR source and destination objects are the same
                COPY a a DB 1    => :1
                COPY a a DB 16   => -ERR DB index is out of range
                SETRANGE a 0 O   => :3
                MGET a b         => ["One", "one"]
                SELECT 1         => +OK
                GET a            => "one"
                """);
    }

    @Test
    void moveCarriesTheDeadlineAndNeverOverwrites(Client client) {
        client.expect(
                """
                SET k first EXAT 4200000000 => +OK
                MOVE k 0                    => -ERR source and destination objects are the same
                MOVE k 15                   => :1
                SET k second                => +OK
                MOVE k 15                   => :0
                SELECT 16                   => -ERR DB index is out of range
                SELECT 15                   => +OK
                GET k                       => "first"
                EXPIRETIME k                => :4200000000
                """);
    }

    @Test
    void swapdbIsSeenByClientsThatHaveAlreadySelected(Client zero, Client one) {
        zero.call("SET", "k", "from zero");
        one.call("SELECT", 1);
        one.call("SET", "k", "from one");
        zero.expect(
                """
                SWAPDB 0 16 => -ERR DB index is out of range
                SWAPDB 0 1  => +OK
                GET k       => "from one"
                """);
        one.expect("GET k => \"from zero\"");
    }

    @Test
    void flushdbEmptiesOneDatabaseAndFlushallEvery(Client client) {
        client.expect(
                """
                SET k v       => +OK
                COPY k k DB 1 => :1
                FLUSHDB LATER => -ERR syntax error
                FLUSHDB ASYNC => +OK
                RANDOMKEY     => $-1
                SELECT 1      => +OK
                MOVE k 2      => :1
                FLUSHALL SYNC => +OK
                SELECT 2      => +OK
                DBSIZE        => :0
                """);
    }

    @Test
    void randomkeyReachesEveryKey(Client client) {
        client.callEach(20, i -> List.of("SET", "k" + i, "v"));
        assertThat(client.callEach(20_000, _ -> List.of("RANDOMKEY")))
                .map(ParsedReply::text)
                .hasSameElementsAs(client.call("KEYS", "*").texts());
    }

    @Test
    void patternsAreGlobsAndNotRegularExpressions(Client client) {
        client.expect(
                """
                MSET bat 1 cat 1 why? 1 whys 1 [x] 1 Q7 1 => +OK
                KEYS [^b]at    => ["cat"]
                KEYS [!b]at    => ["bat"]
                KEYS why\\?    => ["why?"]
                KEYS \\[x\\]   => ["[x]"]
                KEYS [x]       => []
                KEYS Q[9-5]    => ["Q7"]
                KEYS q7        => []
                KEYS {bat,cat} => []
                KEYS b.t       => []
                """);
    }

    @Test
    void patternWithManyStarsIsAnswered(Client client) {
        String key = "a".repeat(500);
        client.call("SET", key, "v");
        assertThat(client.call("KEYS", "*a".repeat(100) + "b").texts()).isEmpty();
        assertThat(client.call("KEYS", "*a".repeat(100)).texts()).containsExactly(key);
    }

    @ParameterizedTest
    @CsvSource({
        "m*, 1, m m1 m2x m3",
        "m?, 2, m1 m3",
        "*1, 3, a1 m1 zm1",
        "m, 1, m",
        "[kn]*, 1, k n",
        "y*, 1, ''"
    })
    void scanInSmallStepsFindsExactlyTheMatchingKeys(
            String pattern, int count, String matches, Client client) {
        client.expect("MSET a1 v a2 v k v l9 v m v m1 v m2x v m3 v n v zm1 v => +OK");
        assertThat(String.join(" ", scan(client, () -> {}, "MATCH", pattern, "COUNT", count)))
                .isEqualTo(matches);
    }

    @Test
    void scanFiltersByTypeAndChecksItsArguments(Client client) {
        client.expect(
                """
                SET k v        => +OK
                SCAN start     => -ERR invalid cursor
                SCAN 0 COUNT 0 => -ERR syntax error
                SCAN 0 MATCH   => -ERR syntax error
                """);
        assertThat(scan(client, () -> {}, "TYPE", "string")).containsExactly("k");
        assertThat(scan(client, () -> {}, "TYPE", "list")).isEmpty();
    }

    @Test
    void scanMissesNoKeyWhileTheTablesGrowAndShrink(Client client, Client writer) {
        int stable = 5000;
        client.callEach(stable, i -> List.of("SET", "stable:" + i, "v"));
        AtomicInteger steps = new AtomicInteger();
        Runnable churn =
                () -> {
                    int step = steps.getAndIncrement();
                    if (step < 40) {
                        writer.callEach(4000, i -> List.of("SET", step + ":" + i, "v"));
                    } else if (step < 80) {
                        writer.callEach(4000, i -> List.of("DEL", (step - 40) + ":" + i));
                    }
                };
        assertThat(scan(client, churn, "MATCH", "stable:*", "COUNT", 50).size()).isEqualTo(stable);
        assertThat(steps).as("steps, which must outlast the churn").hasValueGreaterThan(80);
    }

    private static Set<String> scan(Client client, Runnable betweenSteps, Object... options) {
        Set<String> keys = new TreeSet<>();
        String cursor = "0";
        do {
            ParsedReply page =
                    client.call(
                            Stream.concat(Stream.of("SCAN", cursor), Stream.of(options)).toArray());
            cursor = page.item(0).text();
            assertThat(Long.parseLong(cursor))
                    .as("a cursor that a double holds")
                    .isLessThan(1L << 53);
            keys.addAll(page.item(1).texts());
            betweenSteps.run();
        } while (!cursor.equals("0"));
        return keys;
    }
}
