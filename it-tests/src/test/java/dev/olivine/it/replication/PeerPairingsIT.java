package dev.olivine.it.replication;

import static dev.olivine.it.harness.Peer.REDIS;
import static dev.olivine.it.harness.Peer.VALKEY;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.generator.RandomArguments;
import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Sends seeded commands of every family to a primary while its links, its replicas and it itself
 * fail, and compares all the data after each round. {@code -Dseed=N} gives other commands, and
 * {@code -Drounds=N} more rounds between the failures.
 *
 * <pre>
 * first ─┬─ valkey
 *        ├─ redis
 *        └─ relay ─┬─ chainedValkey
 *                  └─ chainedRedis
 * </pre>
 *
 * <p>{@code first} and {@code relay} are Olivine. After a failover to a peer, the others follow
 * that peer through Olivine.
 */
@Tag("peer")
@Tag("slow")
@ExtendWith(Fixtures.class)
class PeerPairingsIT {
    private static final int ROUNDS = Integer.getInteger("rounds", 1);
    private static final int INCREMENTS = 20;

    private final RandomArguments random = new RandomArguments(Long.getLong("seed", 0));
    private final RandomWriters writers = new RandomWriters(random);
    private GroupMember first;
    private GroupMember valkey;
    private GroupMember redis;
    private GroupMember relay;
    private GroupMember chainedValkey;
    private GroupMember chainedRedis;
    private ReplicationGroup group;

    @Test
    void withALogEveryLinkGoesOnByPartialSync(Sandbox sandbox) {
        start(sandbox, "--appendonly", "yes");
        for (String policy : List.of("always", "everysec")) {
            first.call("CONFIG", "SET", "appendfsync", policy);
            writeQuietly();
            round(() -> List.of(first, relay).forEach(each -> each.call("BGREWRITEAOF")));
            round(() -> restart(first, ServerProcess::kill));
        }
        cutLinks();
        holdReplicasBack();
        evict();
        round(() -> restart(relay, ServerProcess::kill));
        round(() -> restart(first, ServerProcess::stop));
        round(() -> List.of(valkey, redis).forEach(each -> restart(each, ServerProcess::stop)));
        round(() -> List.of(valkey, redis).forEach(this::restartEmpty), valkey, redis);
        first.handOverTo(relay);
        writeQuietly();
    }

    @Test
    void withNoLogOnlyAKillCostsAFullSync(Sandbox sandbox) {
        start(sandbox, "--appendonly", "no");
        writeQuietly();
        cutLinks();
        round(() -> restart(relay, ServerProcess::stop), chainedValkey, chainedRedis);
        round(() -> relay.call("DEBUG", "CHANGE-REPL-ID"), relay, chainedValkey, chainedRedis);
        restart(first, ServerProcess::stop);
        round(() -> {});
        round(
                () -> restart(first, ServerProcess::kill),
                valkey,
                redis,
                relay,
                chainedValkey,
                chainedRedis);
    }

    @Test
    void valuesOnDiskReachEveryReplica(Sandbox sandbox) {
        start(sandbox, "--values-on-disk", "yes", "--maxmemory", "1mb");
        first.call("EVAL", "for i = 1, 300 do redis.call('SET', i, ('x'):rep(2000)) end", 0);
        writeQuietly();
        round(() -> first.call("BGREWRITEAOF"));
        round(() -> restart(first, ServerProcess::kill));
        round(() -> List.of(valkey, redis).forEach(this::restartEmpty), valkey, redis);
    }

    @Test
    void eachPeerTakesOverAndIsFollowedThroughOlivine(Sandbox sandbox) {
        start(sandbox, "--appendonly", "yes");
        followAndTakeBackFrom(valkey, redis, chainedRedis);
        followAndTakeBackFrom(redis, valkey, chainedValkey);
    }

    @Test
    void valkeyIsRefusedForAsLongAsAStreamHasStateThatOnlyRedisHolds(Sandbox sandbox) {
        start(sandbox, "--appendonly", "yes");
        List<GroupMember> refused = List.of(valkey, chainedValkey);
        first.call("XADD", "kept", "1-1", "f", "v");
        group.assertInStep();

        first.call("XADD", "kept", "IDMP", "producer", 1, "*", "f", "v");

        for (GroupMember member : refused) {
            Await.until(
                    member + " is told why",
                    () -> member.log().contains("XADD IDMP, which Valkey cannot hold"));
            assertThat(member.call("XLEN", "kept").number()).isOne();
        }
        assertThat(first.log()).contains("the stream holds XCFGSET, which Valkey lacks");

        writers.useAllOfRedis(true);
        for (int i = 0; i < ROUNDS; i++) {
            writers.write(first, () -> {});
            first.call("HSETEX", "expiring", "EX", 100_000, "FIELDS", 1, "f", "v");
            first.call("XADD", "kept", "IDMPAUTO", "producer", "*", "f", i);
            if (i == 0) {
                List.of(redis, relay).forEach(this::restartEmpty);
            }
            group.assertInStepExcept(refused, valkey, chainedValkey, redis, relay, chainedRedis);
        }
        first.call("FLUSHALL");
        group.assertInStep(valkey, chainedValkey);
    }

    private void start(Sandbox sandbox, String... olivineFlags) {
        first = new GroupMember(sandbox, "first", null, null, olivineFlags);
        relay = new GroupMember(sandbox, "relay", null, first, olivineFlags);
        first.server().awaitUp();
        valkey = new GroupMember(sandbox, "valkey", VALKEY, first);
        redis = new GroupMember(sandbox, "redis", REDIS, first);
        relay.server().awaitUp();
        relay.awaitCatchingUpWith(first);
        chainedValkey = new GroupMember(sandbox, "chainedValkey", VALKEY, relay);
        chainedRedis = new GroupMember(sandbox, "chainedRedis", REDIS, relay);
        group = new ReplicationGroup(first, relay, valkey, redis, chainedValkey, chainedRedis);
    }

    /** The {@code others} are refused what only the leader has, and then take a full sync. */
    private void followAndTakeBackFrom(GroupMember leader, GroupMember... others) {
        first.handOverTo(leader);
        writeQuietly(others);
        cutLinks(others);
        round(() -> restart(first, ServerProcess::kill), others);
        restart(leader, ServerProcess::stop);
        round(() -> {}, others);

        leader.call("FLUSHALL"); // Its consumer groups may differ from its replicas'.
        leader.handOverTo(first);
        writeQuietly();
    }

    private void round(Runnable failure, GroupMember... maySyncFully) {
        writers.write(group.leader(), failure);
        group.assertInStep(maySyncFully);
    }

    private void writeQuietly(GroupMember... maySyncFully) {
        for (int i = 0; i < ROUNDS; i++) {
            round(() -> {}, maySyncFully);
        }
    }

    /** Cuts each link inside a transaction, then at any byte, and then by CLIENT KILL. */
    private void cutLinks(GroupMember... maySyncFully) {
        GroupMember leader = group.leader();
        List<GroupMember> primaries = Stream.of(leader, first, relay).distinct().toList();
        String increment = Client.request("INCR", "increments");
        primaries.forEach(each -> each.proxy().cutAfter(increment.length() * INCREMENTS / 2));
        leader.call(
                "EVAL",
                "for i = 1, ARGV[1] do redis.call('INCR', 'increments') end",
                0,
                INCREMENTS);
        group.assertInStep();

        primaries.forEach(each -> each.proxy().cutAfter(random.below(10_000)));
        round(() -> {}, maySyncFully);
        round(
                () -> primaries.forEach(each -> each.call("CLIENT", "KILL", "TYPE", "replica")),
                maySyncFully);
    }

    /** Has the replicas apply each round only after its short deadlines have passed. */
    private void holdReplicasBack() {
        List<GroupMember> direct = List.of(valkey, redis, relay);
        for (int i = 0; i < ROUNDS; i++) {
            direct.forEach(each -> each.server().program().signal("STOP"));
            writers.write(first, () -> {});
            direct.forEach(each -> each.server().program().signal("CONT"));
            group.assertInStep();
        }
    }

    private void evict() {
        first.call("EVAL", "for i = 1, 300 do redis.call('SET', i, ('x'):rep(2000)) end", 0);
        first.call("CONFIG", "SET", "maxmemory-policy", "allkeys-random", "maxmemory", "400kb");
        round(() -> {});
        assertThat(first.info("stats").get("evicted_keys")).isNotEqualTo("0");
        first.call("CONFIG", "SET", "maxmemory", 0);
    }

    private static void restart(GroupMember member, Consumer<ServerProcess> ending) {
        ending.accept(member.server());
        member.start();
    }

    private void restartEmpty(GroupMember member) {
        member.server().kill();
        member.startEmpty();
    }
}
