package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Cluster clients and proxies route by what COMMAND says, so it must say what the peers do. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerCommandTableIT {
    /** These have one word more than the peers' commands, for a replica that has halted. */
    private static final Set<String> TAKE_FORCE = Set.of("replicaof", "slaveof");

    private static final int ARITY = 1;
    private static final int KEY_SPECS = 8;
    private static final int SUBCOMMANDS = 9;

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void everyCommandIsDescribedAsValkeyOrElseRedisDescribesIt(
            int protocol, Client olivine, Sandbox sandbox) {
        List<Client> peers =
                List.of(sandbox.start(Peer.VALKEY).connect(), sandbox.start(Peer.REDIS).connect());
        olivine.call("HELLO", protocol);
        peers.forEach(peer -> peer.call("HELLO", protocol));
        List<ParsedReply> commands =
                olivine.call("COMMAND").items().stream()
                        .flatMap(
                                entry ->
                                        Stream.concat(
                                                Stream.of(entry),
                                                entry.item(SUBCOMMANDS).items().stream()))
                        .toList();
        assertThat(commands).map(entry -> entry.item(0).text()).contains("set", "client|kill");

        assertAll(commands.stream().map(ours -> () -> assertAsFirstPeerThatKnowsIt(ours, peers)));
    }

    @Test
    void everyCommandThatBothPeersHaveIsKnown(Client olivine, Sandbox sandbox) {
        Set<String> shared = new TreeSet<>(names(sandbox.start(Peer.VALKEY).connect()));
        shared.retainAll(names(sandbox.start(Peer.REDIS).connect()));
        assertThat(shared).hasSizeGreaterThan(200).isSubsetOf(names(olivine));
    }

    @Test
    void sinceIsTheVersionThatRedisOrElseValkeyGives(Client olivine, Sandbox sandbox) {
        List<Client> peers =
                List.of(sandbox.start(Peer.REDIS).connect(), sandbox.start(Peer.VALKEY).connect());

        for (String name : olivine.call("COMMAND", "LIST").texts()) {
            peers.stream()
                    .flatMap(peer -> since(peer, name).stream())
                    .findFirst()
                    .ifPresent(
                            theirs -> assertThat(since(olivine, name)).as(name).contains(theirs));
        }
    }

    private static Optional<String> since(Client client, String name) {
        return client.call("COMMAND", "DOCS", name).fields().values().stream()
                .findFirst()
                .map(docs -> docs.fields().get("since"))
                .map(ParsedReply::text);
    }

    private static List<String> names(Client client) {
        return client.call("COMMAND", "LIST").texts().stream()
                .filter(name -> !name.contains("|"))
                .toList();
    }

    private static void assertAsFirstPeerThatKnowsIt(ParsedReply ours, List<Client> peers) {
        peers.stream()
                .map(peer -> peer.call("COMMAND", "INFO", ours.item(0).text()).item(0))
                .filter(theirs -> !theirs.isNull())
                .findFirst()
                .ifPresent(theirs -> assertThat(describe(ours)).isEqualTo(describe(theirs)));
    }

    /** All of an entry but its subcommands and the prose of its key specs. */
    private static String describe(ParsedReply entry) {
        List<Map<String, ParsedReply>> keySpecs =
                entry.item(KEY_SPECS).items().stream().map(ParsedReply::fields).toList();
        keySpecs.forEach(spec -> spec.remove("notes"));
        List<ParsedReply> facts = new ArrayList<>(entry.items().subList(0, KEY_SPECS));
        if (TAKE_FORCE.contains(entry.item(0).text())) {
            facts.remove(ARITY);
        }
        return facts + " " + keySpecs;
    }
}
