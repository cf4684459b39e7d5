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
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

@ExtendWith(Fixtures.class)
@FourCarriers
class PubSubIT {
    @Test
    void messageReachesItsChannelAndPatternsButNotTheShardChannelOfThatName(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client subscriber = server.connect();
        subscriber.expect(
                """
                SUBSCRIBE news   => ["subscribe", "news", :1]
                PSUBSCRIBE n*    => ["psubscribe", "n*", :2]
                SSUBSCRIBE news  => ["ssubscribe", "news", :1]
                GET k            => -ERR Can't execute 'get': only (P|S)SUBSCRIBE / ...
                """);
        Client other = server.connect();
        other.expect(
                """
                PUBLISH news a          => :2
                SPUBLISH news b         => :1
                PUBLISH sport c         => :0
                PUBSUB CHANNELS n*      => ["news"]
                PUBSUB SHARDCHANNELS x* => []
                PUBSUB NUMSUB news none => ["news", :1, "none", :0]
                PUBSUB NUMPAT           => :1
                """);
        assertThat(other.call("CLIENT", "LIST", "TYPE", "pubsub").text())
                .hasLineCount(1)
                .contains("flags=P capa= db=0 sub=1 psub=1 ssub=1");
        assertThat(other.info())
                .containsEntry("pubsub_clients", "1")
                .containsEntry("pubsub_channels", "1")
                .containsEntry("pubsub_patterns", "1")
                .containsEntry("pubsubshard_channels", "1");

        assertThat(subscriber.read().texts()).containsExactly("message", "news", "a");
        assertThat(subscriber.read().texts()).containsExactly("pmessage", "n*", "news", "a");
        assertThat(subscriber.read().texts()).containsExactly("smessage", "news", "b");
        subscriber.expect(
                """
                PING  => ["pong", ""]
                RESET => +RESET
                GET k => $-1
                """);
        other.expect("PUBLISH news a => :0");
    }

    @Test
    void resp3SubscriberRunsCommandsAndHearsItselfAfterTheReply(Sandbox sandbox) {
        Client client = sandbox.start().connect();
        client.call("HELLO", 3);
        client.expect(
                """
                SUBSCRIBE c => >["subscribe", "c", :1]
                MULTI       => +OK
                SET k v     => +QUEUED
                PUBLISH c m => +QUEUED
                PING        => +QUEUED
                EXEC        => [+OK, :1, +PONG]
                """);
        assertThat(client.read()).hasToString(">[\"message\", \"c\", \"m\"]");
    }

    @Test
    void aSilencedClientGetsMessagesAndConfirmationsButNoReplies(Sandbox sandbox) {
        Client client = sandbox.start().connect();
        client.call("HELLO", 3);
        client.write("CLIENT REPLY OFF\r\nSUBSCRIBE c\r\nINCR k\r\nNOSUCH\r\nPUBLISH c m\r\n");
        assertThat(client.read().texts()).containsExactly("subscribe", "c", "1");
        assertThat(client.read().texts()).containsExactly("message", "c", "m");
        client.expect("CLIENT REPLY ON => +OK");
        client.write("CLIENT REPLY SKIP\r\nINCR k\r\n");
        client.expect("INCR k => :3");
    }

    @Test
    void everySubscriberGetsEachPublishersMessagesInOrder(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        int publishers = 4;
        int each = 5_000;
        List<Client> subscribers = List.of(server.connect(), server.connect(), server.connect());
        subscribers.forEach(subscriber -> subscriber.call("PSUBSCRIBE", "*"));
        new Threads()
                .start(
                        publishers,
                        from -> server.connect().callEach(each, i -> List.of("PUBLISH", from, i)))
                .start(
                        subscribers.size(),
                        number -> {
                            int[] next = new int[publishers];
                            for (int i = 0; i < publishers * each; i++) {
                                ParsedReply message = subscribers.get(number).read();
                                assertThat(message.item(3).number())
                                        .isEqualTo(next[(int) message.item(2).number()]++);
                            }
                        })
                .join();
    }

    @Test
    void everyCountedMessageArrivesBetweenTheTwoConfirmations(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client subscriber = server.connect();
        AtomicBoolean done = new AtomicBoolean();
        long[] counted = {0};
        Threads flood =
                new Threads()
                        .start(
                                1,
                                _ -> {
                                    Client publisher = server.connect();
                                    while (!done.get()) {
                                        publisher
                                                .callEach(50, _ -> List.of("PUBLISH", "c", "m"))
                                                .forEach(reply -> counted[0] += reply.number());
                                    }
                                });
        long received = 0;
        for (int round = 0; round < 500; round++) {
            subscriber.expect("SUBSCRIBE c => [\"subscribe\", \"c\", :1]");
            subscriber.write(request("UNSUBSCRIBE"));
            while (subscriber.read().item(0).text().equals("message")) {
                received++;
            }
            subscriber.expect("PING => +PONG");
        }
        done.set(true);
        flood.join();
        assertThat(received).isEqualTo(counted[0]);
    }

    @ParameterizedTest
    @ValueSource(strings = {"pubsub 4mb 0 0", "pubsub 0 2mb 1", "pubsub 0 0 0"})
    void subscriberThatNeverReadsIsDroppedAndStallsNobody(String limit, Sandbox sandbox) {
        ServerProcess server = sandbox.olivine().heapMegabytes(400).start();
        Client publisher = server.connect();
        publisher.call("CONFIG", "SET", "client-output-buffer-limit", limit);
        server.connect().call("SUBSCRIBE", "c");
        Client reader = server.connect();
        reader.call("SUBSCRIBE", "c");
        String message = "x".repeat(64 * 1024);

        long reached = 2;
        while (reached == 2) {
            reached = publisher.call("PUBLISH", "c", message).number();
            assertThat(reader.read().item(2).text()).hasSameSizeAs(message);
        }
        assertThat(publisher.stat("client_output_buffer_limit_disconnections")).isOne();
        Await.until("its memory is free", () -> publisher.stat("mem_clients_normal") < 2 << 20);
    }

    @Test
    void subscriberOutlastsTheIdleTimeoutButNotShutdown(Sandbox sandbox) {
        ServerProcess server = sandbox.start("--timeout", "2", "--shutdown-timeout", "3600");
        Client subscriber = server.connect();
        subscriber.call("SUBSCRIBE", "c");
        assertThat(server.connect().readUntilClosed()).isEmpty();
        server.connect().expect("PUBLISH c m => :1");
        server.stop();
        assertThat(subscriber.readUntilClosed()).isEqualTo(request("message", "c", "m"));
    }

    @Test
    void subscriptionsEndWithTheirConnection(Sandbox sandbox) {
        ServerProcess server = sandbox.start();
        Client other = server.connect();
        Client leaving = server.connect();
        leaving.call("SUBSCRIBE", "c");
        leaving.close();
        other.awaitStat("pubsub_channels", 0);

        server.connect().call("SUBSCRIBE", "c");
        other.expect(
                """
                CLIENT KILL TYPE pubsub => :1
                PUBLISH c m             => :0
                """);
    }
}
