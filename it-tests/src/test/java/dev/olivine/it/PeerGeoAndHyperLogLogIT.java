package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.olivine.it.generator.CommandGenerator;
import dev.olivine.it.generator.GeoGenerator;
import dev.olivine.it.generator.HyperLogLogGenerator;
import dev.olivine.it.generator.RandomArguments;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;

/** Longer runs of one family than the differential test has, so that its keys fill up. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerGeoAndHyperLogLogIT {
    private static final int STEPS = 25 * Integer.getInteger("seeds", 30);

    @Test
    void searchesFindValkeysPlacesInValkeysOrder(Client olivine, Sandbox sandbox) {
        Client valkey = sandbox.start(Peer.VALKEY).connect();
        for (int protocol : List.of(2, 3)) {
            List.of(olivine, valkey).forEach(client -> client.call("HELLO", protocol));
            assertAgree(new GeoGenerator(), new RandomArguments(protocol), olivine, valkey);
        }

        for (Client client : List.of(olivine, valkey)) {
            client.call("GEORADIUS", "geo:1", 11, 42, 30_000, "km", "STOREDIST", "far");
        }
        List<String> members = valkey.call("ZRANGE", "far", 0, -1).texts();
        assertThat(olivine.call("ZRANGE", "far", 0, -1).texts()).isNotEmpty().isEqualTo(members);
        for (String member : members) {
            assertThat(distance(olivine, member))
                    .isCloseTo(distance(valkey, member), withinPercentage(1e-11));
        }
    }

    @Test
    void hyperLogLogsAreValkeysBytesUnderAnySparseLimit(Sandbox sandbox) {
        Client olivine = sandbox.start().connect();
        Client valkey = sandbox.start(Peer.VALKEY).connect();
        for (int limit : List.of(3000, 40, 100_000)) {
            for (Client client : List.of(olivine, valkey)) {
                client.call("FLUSHALL");
                client.call("CONFIG", "SET", "hll-sparse-max-bytes", limit);
            }
            assertAgree(new HyperLogLogGenerator(), new RandomArguments(limit), olivine, valkey);
        }
    }

    private static double distance(Client client, String member) {
        return Double.parseDouble(client.call("ZSCORE", "far", member).text());
    }

    private static void assertAgree(
            CommandGenerator family, RandomArguments random, Client olivine, Client valkey) {
        for (int i = 0; i < STEPS; i++) {
            Object[] words = family.next(random).words().toArray();
            assertThat(olivine.attempt(words))
                    .as(() -> List.of(words).toString())
                    .isEqualTo(valkey.attempt(words));
        }
    }
}
