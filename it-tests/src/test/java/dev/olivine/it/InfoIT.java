package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;
import java.util.Map;

@ExtendWith(Fixtures.class)
class InfoIT {
    @Test
    void serverSectionIdentifiesTheProcess(ServerProcess server, Client client) {
        assertThat(client.info("SERVER"))
                .containsEntry("redis_version", "7.4.0")
                .containsEntry("olivine_version", Sandbox.VERSION)
                .containsEntry("redis_mode", "standalone")
                .containsEntry("tcp_port", "" + server.port())
                .containsKeys("run_id", "uptime_in_seconds")
                .doesNotContainKey("used_memory");
    }

    @Test
    void sectionsAreChosenByName(Client client) {
        assertThat(client.call("INFO").text().lines())
                .contains(
                        "# Server",
                        "# Clients",
                        "# Memory",
                        "# Persistence",
                        "# Stats",
                        "# Keyspace",
                        "role:master");
        assertThat(client.call("INFO", "clients", "memory").text().lines())
                .filteredOn(line -> line.startsWith("#"))
                .containsExactly("# Clients", "# Memory");
        client.expect("INFO nosuch => \"\"");
    }

    @Test
    void keyspaceSectionCountsKeysAndDeadlinesOfDatabasesInUse(Client client) {
        client.call("MSET", "a", 1, "b", 2, "c", 3);
        client.call("EXPIRE", "a", 1000);
        client.call("MOVE", "c", 7);
        Map<String, String> keyspace = client.info("keyspace");
        assertThat(keyspace).containsOnlyKeys("db0", "db7");
        assertThat(keyspace.get("db0")).startsWith("keys=2,expires=1,avg_ttl=");
        assertThat(keyspace.get("db7")).startsWith("keys=1,expires=0,avg_ttl=0");
    }

    @Test
    void statsCountWhatHappenedSinceResetstat(ServerProcess server, Client client) {
        client.call("SET", "k", "x".repeat(10_000));
        client.call("GET", "absent");
        client.call("CONFIG", "RESETSTAT");

        Client other = server.connect();
        other.callEach(3, _ -> List.of("GET", "k"));
        other.call("MGET", "absent", "k", "missing");
        other.expect("INCR k => -ERR ...");

        assertThat(client.info("stats"))
                .containsEntry("keyspace_hits", "4")
                .containsEntry("keyspace_misses", "2")
                .containsEntry("total_error_replies", "1")
                .containsEntry("total_connections_received", "1");
        assertThat(client.stat("total_commands_processed")).isBetween(6L, 8L);
        assertThat(client.stat("total_net_output_bytes")).isBetween(40_000L, 80_000L);
    }

    @Test
    void usedMemoryFollowsTheData(Client client) {
        long empty = client.stat("used_memory");
        client.callEach(10_000, i -> List.of("SET", i, "x".repeat(1000)));
        assertThat(client.stat("used_memory") - empty).isBetween(9_000_000L, 20_000_000L);
        client.call("FLUSHALL", "SYNC");
        assertThat(client.stat("used_memory") - empty).isLessThan(1_000_000);
    }

    @Test
    void persistenceSectionFollowsTheLog(Client client) {
        long before = client.stat("aof_current_size");
        client.call("SET", "k", "x".repeat(1000));
        assertThat(client.stat("aof_current_size") - before).isGreaterThan(1000);
        assertThat(client.info("persistence"))
                .containsEntry("aof_enabled", "1")
                .containsEntry("loading", "0")
                .containsEntry("aof_last_write_status", "ok");
    }
}
