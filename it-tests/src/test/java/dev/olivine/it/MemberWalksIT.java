package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** Scans of hashes and sets, and draws from them. */
@ExtendWith(Fixtures.class)
class MemberWalksIT {
    private static final int STAYING = 2000;
    private static final int PASSING_PER_STEP = 2000;
    private static final int STEPS_PER_TIDE = 8;

    @ParameterizedTest
    @CsvSource({"HSCAN,HSET,HDEL,2", "SSCAN,SADD,SREM,1"})
    void aScanMissesNothingWhileTheCollectionGrowsAndShrinks(
            String scan, String add, String remove, int width, Client client) {
        client.call(command(add, "stay", STAYING, width));
        Set<String> seen = new HashSet<>();
        String cursor = "0";
        int step = 0;
        do {
            ParsedReply reply = client.call(scan, "k", cursor, "COUNT", 200, "MATCH", "stay*");
            cursor = reply.item(0).text();
            seen.addAll(reply.item(1).texts());
            String prefix = "pass" + step % STEPS_PER_TIDE + ":";
            boolean rising = step++ / STEPS_PER_TIDE % 2 == 0;
            client.call(
                    command(rising ? add : remove, prefix, PASSING_PER_STEP, rising ? width : 1));
        } while (!cursor.equals("0"));
        assertThat(step).isGreaterThan(2 * STEPS_PER_TIDE);
        assertThat(seen).hasSize(STAYING);
    }

    @Test
    void aHugeNegativeCountIsRefused(Client client) {
        client.expect(
                """
                SADD s a                                     => :1
                HSET h a 1                                   => :1
                SRANDMEMBER s -9223372036854775807           => -ERR value is out of range...
                SRANDMEMBER s -10000001                      => -ERR value is out of range...
                HRANDFIELD h -4000000000                     => -ERR value is out of range...
                HRANDFIELD h -9223372036854775807 WITHVALUES => -ERR value is out of range
                SRANDMEMBER none -4000000000                 => []
                SRANDMEMBER s -3                             => ["a", "a", "a"]
                HRANDFIELD h -2 WITHVALUES                   => ["a", "1", "a", "1"]
                """);
    }

    /** Gives each name {@code width} times, so a field is its own value. */
    private static Object[] command(String name, String prefix, int count, int width) {
        List<String> words = new ArrayList<>(List.of(name, "k"));
        IntStream.range(0, count * width).forEach(i -> words.add(prefix + i / width));
        return words.toArray();
    }
}
