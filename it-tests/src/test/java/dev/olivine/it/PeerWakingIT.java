package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/** Plays the same seeded scenes of waiters and subscribers on Olivine and on Valkey. */
@Tag("peer")
@ExtendWith(Fixtures.class)
class PeerWakingIT {
    private static final int SEEDS = Integer.getInteger("seeds", 100);
    private static final Pattern KEY = Pattern.compile("%k");
    private static final List<String> WAITS =
            List.of(
                    "BLPOP %k %k 0",
                    "BRPOP %k 0",
                    "BLMOVE %k %k LEFT RIGHT 0",
                    "BRPOPLPUSH %k %k 0",
                    "BLMPOP 0 2 %k %k RIGHT COUNT 2",
                    "BZPOPMIN %k %k 0",
                    "BZMPOP 0 1 %k MAX COUNT 2");
    private static final List<String> WRITES =
            List.of(
                    "RPUSH %k 1 2 3",
                    "LPUSH %k 4",
                    "ZADD %k 1 x 2.5 y 3 z",
                    "SET %k text",
                    "DEL %k",
                    "RENAME %k %k",
                    "LMOVE %k %k LEFT LEFT");
    private static final List<String> LISTENS =
            List.of(
                    "SUBSCRIBE %k %k",
                    "PSUBSCRIBE [%k%k]",
                    "SSUBSCRIBE %k",
                    "UNSUBSCRIBE %k %k",
                    "PUNSUBSCRIBE [%k%k]",
                    "SUNSUBSCRIBE %k",
                    "PUBLISH %k own",
                    "PING",
                    "GET %k");

    @Test
    void theSameWaitersGetTheSameElements(ServerProcess olivine, Sandbox sandbox) {
        ServerProcess valkey = sandbox.start(Peer.VALKEY);
        for (int seed = 0; seed < SEEDS; seed++) {
            assertThat(waitAndWrite(olivine, seed)).isEqualTo(waitAndWrite(valkey, seed));
        }
    }

    @Test
    void aSubscriberIsSentTheSameBytes(ServerProcess olivine, Sandbox sandbox) {
        ServerProcess valkey = sandbox.start(Peer.VALKEY);
        for (int seed = 0; seed < SEEDS; seed++) {
            assertThat(listen(olivine, seed)).isEqualTo(listen(valkey, seed));
        }
    }

    private static List<String> waitAndWrite(ServerProcess server, int seed) {
        Random random = new Random(seed);
        List<String> story = new ArrayList<>();
        try (Client writer = server.connect()) {
            writer.call("FLUSHALL");
            List<Client> waiters = new ArrayList<>();
            List<Long> ids = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                Client waiter = server.connect();
                ids.add(waiter.call("HELLO", 2 + i % 2).fields().get("id").number());
                waiter.write(request(draw(WAITS, random, story)));
                waiters.add(waiter);
                Await.until("it waits", () -> writer.stat("blocked_clients") == waiters.size());
            }
            for (int round = 0; round < 4; round++) {
                writer.call("MULTI");
                for (int i = random.nextInt(3); i >= 0; i--) {
                    writer.call(draw(WRITES, random, story));
                }
                story.add(writer.call("EXEC").toString());
            }
            for (int i = 0; i < waiters.size(); i++) {
                ParsedReply unblocked = writer.call("CLIENT", "UNBLOCK", ids.get(i));
                story.add(unblocked + " " + waiters.get(i).read());
                waiters.get(i).close();
            }
            for (String key : List.of("a", "b", "c")) {
                story.add(
                        writer.attempt("LRANGE", key, 0, -1) + " " + writer.attempt("ZCARD", key));
            }
        }
        return story;
    }

    private static List<String> listen(ServerProcess server, int seed) {
        Random random = new Random(seed);
        List<String> story = new ArrayList<>();
        try (Client subscriber = server.connect();
                Client publisher = server.connect()) {
            subscriber.call("HELLO", 2 + seed % 2);
            for (int i = 0; i < 20; i++) {
                subscriber.write(request(draw(LISTENS, random, story)) + request("PING", "end"));
                List<String> replies = new ArrayList<>();
                do {
                    replies.add(subscriber.read().toString());
                } while (!replies.getLast().contains("\"end\""));
                // Valkey goes through the patterns in no particular order.
                story.add(
                        replies.stream()
                                .map(reply -> reply.replaceAll("\"\\[..]\"", "pattern"))
                                .toList()
                                .toString());
                Object[] publish = draw(List.of("PUBLISH %k m", "SPUBLISH %k m"), random, story);
                story.add(publisher.call(publish).toString());
            }
            subscriber.write(request("QUIT"));
            subscriber.readUntilClosed();
        }
        return story;
    }

    private static Object[] draw(List<String> forms, Random random, List<String> story) {
        String command =
                KEY.matcher(forms.get(random.nextInt(forms.size())))
                        .replaceAll(_ -> Character.toString('a' + random.nextInt(3)));
        story.add(command);
        return command.split(" ", -1);
    }
}
