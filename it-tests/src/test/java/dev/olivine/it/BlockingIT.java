package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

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
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

@ExtendWith(Fixtures.class)
@FourCarriers
class BlockingIT {
    @Test
    void waitersAreServedInTheOrderTheyCameAfterTheWholeTransaction(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client first = block(server, "BLPOP queue 0");
        Client second = block(server, "BLMPOP 0 1 queue RIGHT COUNT 2");
        Client third = block(server, "BLPOP queue 0");
        server.connect()
                .expect(
                        """
                        MULTI             => +OK
                        RPUSH queue gone  => +QUEUED
                        BLPOP queue 0     => +QUEUED
                        BLPOP queue 0     => +QUEUED
                        RPUSH queue a b c => +QUEUED
                        EXEC              => [:1, ["queue", "gone"], *-1, :3]
                        EXISTS queue      => :0
                        RPUSH queue d e   => :2
                        LRANGE queue 0 -1 => ["e"]
                        """);
        assertThat(first.read().texts()).containsExactly("queue", "a");
        assertThat(second.read()).hasToString("[\"queue\", [\"c\", \"b\"]]");
        assertThat(third.read().texts()).containsExactly("queue", "d");
    }

    @Test
    void theCallersKeyOrderHoldsAcrossShards(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        List<String> keys = IntStream.range(0, 20).mapToObj(i -> "priority" + i).toList();
        String pop = "BRPOP " + String.join(" ", keys) + " 0";
        Client worker = block(server, pop);
        Client writer = server.connect();
        writer.call("MULTI");
        keys.reversed().forEach(key -> writer.call("LPUSH", key, "job"));
        writer.call("EXEC");
        for (String key : keys) {
            assertThat(worker.read().texts()).containsExactly(key, "job");
            worker.write(pop + "\r\n");
        }
    }

    @Test
    void anythingThatMakesAKeyReadyWakesItsWaiter(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client writer = server.connect();
        for (String writes :
                List.of(
                        "ZADD other 1 m; RENAME other key",
                        "ZADD other 1 m; COPY other key",
                        "SELECT 1; ZADD key 1 m; MOVE key 0",
                        "SELECT 1; ZADD key 1 m; SWAPDB 0 1",
                        "ZADD other 1 m; ZUNIONSTORE key 1 other",
                        "RPUSH key wrong-type; ZADD other 1 m; ZRANGESTORE key other 0 -1",
                        "FLUSHALL; ZINCRBY key 1 m")) {
            Client waiter = block(server, "BZPOPMIN key 0");
            for (String write : (writes + "; SELECT 0; FLUSHALL").split("; ", -1)) {
                writer.call((Object[]) write.split(" ", -1));
            }
            assertThat(waiter.read().texts()).as(writes).containsExactly("key", "m", "1");
        }
    }

    @Test
    void aChainOfMovesIsLoggedWithThePushAndSurvivesAKill(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        List<Client> movers = new ArrayList<>();
        for (int i = 9; i >= 0; i--) {
            movers.add(block(server, "BLMOVE step" + i + " step" + (i + 1) + " LEFT RIGHT 0"));
        }
        Client taker = block(server, "BLPOP step0 0");
        server.connect().call("RPUSH", "step0", "moved", "taken", "left");
        movers.forEach(mover -> assertThat(mover.read().text()).isEqualTo("moved"));
        assertThat(taker.read().texts()).containsExactly("step0", "taken");
        server.kill();

        sandbox.start()
                .connect()
                .expect(
                        """
                        DBSIZE             => :2
                        LRANGE step0 0 -1  => ["left"]
                        LRANGE step10 0 -1 => ["moved"]
                        """);
    }

    @Test
    void eachElementReachesExactlyOneOfManyConsumers(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        int producers = 4;
        int each = 2_000;
        List<String> waits =
                List.of(
                        "BLPOP q0 q1 q2 q3 moved 0.002",
                        "BRPOP moved q3 q2 q1 q0 0.001",
                        "BLMOVE q0 q1 LEFT RIGHT 0.001",
                        "BRPOPLPUSH q1 moved 0.003");
        Queue<Long> taken = new ConcurrentLinkedQueue<>();
        AtomicInteger left = new AtomicInteger(producers * each);
        Threads threads =
                new Threads()
                        .start(
                                12,
                                number -> {
                                    Client consumer = server.connect();
                                    Object[] wait = waits.get(number % waits.size()).split(" ", -1);
                                    while (left.get() > 0) {
                                        ParsedReply reply = consumer.call(wait);
                                        if (!reply.items().isEmpty()) {
                                            taken.add(reply.item(1).number());
                                            left.decrementAndGet();
                                        }
                                    }
                                })
                        .start(
                                producers,
                                number -> {
                                    Client producer = server.connect();
                                    for (int i = 0; i < each; i++) {
                                        producer.call("RPUSH", "q" + i % 4, number * each + i);
                                    }
                                });
        Await.until("all are taken", () -> !threads.running());
        threads.join();
        assertThat(taken).hasSize(producers * each).doesNotHaveDuplicates();
        assertThat(server.connect().info())
                .containsEntry("blocked_clients", "0")
                .containsEntry("total_blocking_keys", "0")
                .doesNotContainKey("db0");
    }

    @Test
    void earlierRepliesAreFlushedAndLaterRequestsWait(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.write(request("SET", "k", 1) + request("BLPOP", "q", 0) + request("GET", "k"));
        assertThat(client.read()).hasToString("+OK");
        client.write(request("ECHO", "x".repeat(100_000)));
        Client other = server.connect();
        other.call("SET", "k", 2);
        other.call("RPUSH", "q", "job");
        assertThat(client.read().texts()).containsExactly("q", "job");
        assertThat(client.read().text()).isEqualTo("2");
        assertThat(client.read().text()).hasSize(100_000);
    }

    @Test
    void aClientThatIsGoneSwallowsNothing(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--client-query-buffer-limit", "1mb");
        Client other = server.connect();
        Client leaving = block(server, "BLPOP q 0");
        leaving.write(request("SET", "never", "run"));
        leaving.close();
        other.awaitStat("blocked_clients", 0);

        Client flooding = block(server, "BLPOP q 0");
        flooding.offer(request("PING").repeat(100_000));
        assertThat(flooding.readUntilClosed()).isEmpty();

        block(server, "BLPOP q 0");
        other.expect(
                """
                CLIENT KILL FLAGS b => :1
                RPUSH q job         => :1
                LLEN q              => :1
                EXISTS never        => :0
                """);
        other.awaitStat("total_blocking_keys", 0);
    }

    @Test
    void aWaitEndsByItsTimeoutOrByClientUnblock(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client other = server.connect();
        Client client = server.connect();
        client.expect("BLMOVE a b LEFT LEFT 0.0001 => *-1");
        long id = client.call("CLIENT", "ID").number();
        for (String reason : List.of("TIMEOUT", "ERROR")) {
            client.write(request("BLPOP", "q", 0));
            other.awaitStat("blocked_clients", 1);
            assertThat(other.call("CLIENT", "UNBLOCK", id, reason).number()).isOne();
            assertThat(other.call("CLIENT", "UNBLOCK", id, reason).number()).isZero();
        }
        assertThat(client.read()).hasToString("*-1");
        assertThat(client.read()).hasToString("-UNBLOCKED client unblocked via CLIENT UNBLOCK");
    }

    @Test
    void aMoveToTheWrongTypeFailsAndLeavesTheElementToTheNextWaiter(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client mover = block(server, "BRPOPLPUSH q text 0");
        Client next = block(server, "BLPOP q 0");
        Client writer = server.connect();
        writer.call("SET", "text", "x");
        writer.call("RPUSH", "q", "job");
        assertThat(mover.read().text()).startsWith("WRONGTYPE");
        assertThat(next.read().texts()).containsExactly("q", "job");
    }

    @Test
    void aBlockedResp3SubscriberStillGetsMessages(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client client = server.connect();
        client.call("HELLO", 3);
        client.call("SUBSCRIBE", "c");
        client.write(request("BZPOPMAX", "z", 0));
        Client other = server.connect();
        other.awaitStat("blocked_clients", 1);
        other.call("PUBLISH", "c", "m");
        assertThat(client.read().texts()).containsExactly("message", "c", "m");
        other.call("ZADD", "z", 1.5, "member");
        assertThat(client.read()).hasToString("[\"z\", \"member\", ,1.5]");
    }

    @Test
    void aWaiterOutlastsTheIdleTimeoutButNotShutdown(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--timeout", "2", "--shutdown-timeout", "3600");
        Client waiter = block(server, "BLPOP q 3600");
        assertThat(server.connect().readUntilClosed()).isEmpty();
        assertThat(server.connect().stat("blocked_clients")).isOne();
        server.stop();
        assertThat(waiter.readUntilClosed()).isEmpty();
    }

    /** Returns a new client once the server has blocked it on an inline command. */
    private static Client block(ServerProcess server, String command) {
        Client client = server.connect();
        // The first reply is flushed only after the second request has run.
        client.write("PING\r\n" + command + "\r\n");
        assertThat(client.read()).hasToString("+PONG");
        return client;
    }

    @Test
    void aPushRightAfterADisconnectIsNeverSwallowed(ServerProcess server) {
        Client pusher = server.connect();
        for (int i = 1; i <= 500; i++) {
            Client gone = server.connect();
            gone.write(Client.request("BLPOP", "jobs", 0));
            pusher.awaitStat("blocked_clients", 1);
            gone.close();
            pusher.expect("RPUSH jobs job => :1\nLPOP jobs => \"job\"");
        }
    }
}
