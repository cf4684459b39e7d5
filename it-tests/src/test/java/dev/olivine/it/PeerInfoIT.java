package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.DataFiles;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Dashboards and exporters read INFO and CLIENT LIST by the names of the peers' fields. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerInfoIT {
    /** The lines of these depend on what clients have done. */
    private static final Pattern BY_USE =
            Pattern.compile("(cmdstat|errorstat|latency_percentiles_usec)_.*");

    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?%?");

    @Test
    void everyFieldThatBothPeersHaveIsReportedInTheirFormOrListedInTheManual(
            Client olivine, Sandbox sandbox) {
        Map<String, String> valkey = infoWithALog(Peer.VALKEY, sandbox);
        Map<String, String> redis = infoWithALog(Peer.REDIS, sandbox);
        Map<String, String> ours = olivine.info("everything");
        Set<String> shared = new TreeSet<>(valkey.keySet());
        shared.retainAll(redis.keySet());
        shared.removeIf(BY_USE.asMatchPredicate());

        assertThat(shared)
                .hasSizeGreaterThan(200)
                .filteredOn(field -> !ours.containsKey(field))
                .containsExactlyInAnyOrderElementsOf(leftOutByTheManual());
        assertThat(shared)
                .filteredOn(
                        field ->
                                ours.containsKey(field)
                                        && isNumber(valkey.get(field))
                                        && isNumber(redis.get(field)))
                .allSatisfy(
                        field ->
                                assertThat(form(ours.get(field)))
                                        .as(field)
                                        .isEqualTo(form(valkey.get(field))));
    }

    @Test
    void clientListHasEveryFieldThatBothPeersHave(Client olivine, Sandbox sandbox) {
        List<String> shared = new ArrayList<>(clientFields(sandbox.start(Peer.VALKEY).connect()));
        shared.retainAll(clientFields(sandbox.start(Peer.REDIS).connect()));

        assertThat(clientFields(olivine)).containsSubsequence(shared);
    }

    private static Map<String, String> infoWithALog(Peer peer, Sandbox sandbox) {
        return sandbox.start(peer, "--appendonly", "yes", "--appenddirname", peer.name())
                .connect()
                .info("everything");
    }

    private static List<String> clientFields(Client client) {
        return Stream.of(client.call("CLIENT", "INFO").text().split("\\s"))
                .map(field -> field.substring(0, field.indexOf('=')))
                .toList();
    }

    private static boolean isNumber(String value) {
        return NUMBER.matcher(value).matches();
    }

    /** Returns "0", "0.0" or "0.0%" for a whole number, a fraction or a percentage. */
    private static String form(String number) {
        return number.replaceAll("-?\\d+", "0");
    }

    private static List<String> leftOutByTheManual() {
        return DataFiles.read(Sandbox.CHECKOUT.resolve("docs/operate/monitoring.md"))
                .lines()
                .dropWhile(line -> !line.equals("### Fields that INFO leaves out"))
                .takeWhile(line -> !line.startsWith("## "))
                .filter(line -> line.startsWith("| `"))
                .flatMap(row -> Stream.of(row.split("\\|", 3)[1].replaceAll("[` ]", "").split(",")))
                .toList();
    }
}
