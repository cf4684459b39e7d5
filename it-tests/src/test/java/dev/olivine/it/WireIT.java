package dev.olivine.it;

import static dev.olivine.it.harness.Client.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.it.harness.Await;
import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.ServerProcess;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

@ExtendWith(Fixtures.class)
class WireIT {
    private static final String MEGABYTE = "x".repeat(1 << 20);

    @Test
    void nullsAndMapsFollowTheProtocolInUse(Client client) {
        client.expect(
                """
                GET absent         => $-1
                CONFIG GET timeout => ["timeout", "0"]
                HELLO 3            => %[...
                GET absent         => _
                MGET absent        => [_]
                CONFIG GET timeout => %["timeout", "0"]
                INFO server        => =txt:# Server...
                HELLO 2            => [...
                GET absent         => $-1
                """);
    }

    @Test
    void inlineCommandsTakeQuotesEscapesAndEitherLineEnd(Client client) {
        client.write("set  'a key' \"tab\\t\\x41\"\r\n\r\n\nGET \"a key\"\nQUIT\r\n");
        assertThat(client.readUntilClosed()).isEqualTo("+OK\r\n$5\r\ntab\tA\r\n+OK\r\n");
    }

    @Test
    void emptyArraysAreSkipped(Client client) {
        client.write("*0\r\n*-1\r\n");
        client.expect("PING => +PONG");
    }

    @Test
    void keysAndValuesMayHoldEveryByteOrNone(Client client) {
        StringBuilder bytes = new StringBuilder("\r\n");
        IntStream.range(0, 256).forEach(bytes::appendCodePoint);
        client.call("MSET", bytes, bytes, "", "");
        assertThat(client.call("GET", bytes).text()).isEqualTo(bytes.toString());
        assertThat(client.call("KEYS", "*").texts()).containsOnly(bytes.toString(), "");
        client.expect("GET '' => \"\"");
    }

    @Test
    void largeValueComesBackIntact(Client client) {
        byte[] bytes = new byte[20 << 20];
        new Random(1).nextBytes(bytes);
        client.call("SET", "large", new String(bytes, ISO_8859_1));
        byte[] returned = client.call("GET", "large").text().getBytes(ISO_8859_1);
        assertThat(Arrays.mismatch(returned, bytes)).as("first byte that differs").isEqualTo(-1);
    }

    @Test
    void pipelinedRepliesKeepTheirOrder(Client client) {
        assertThat(client.callEach(10_000, _ -> List.of("INCR", "n")))
                .map(ParsedReply::number)
                .isEqualTo(LongStream.rangeClosed(1, 10_000).boxed().toList());
    }

    @Test
    void earlierReplyIsSentWhereverTheNextRequestIsCut(Client client) {
        String request = request("ECHO", "a value of some length");
        for (int cut = 1; cut < request.length(); cut++) {
            client.write(request("PING") + request.substring(0, cut));
            assertThat(client.read()).hasToString("+PONG");
            client.write(request.substring(cut));
            assertThat(client.read()).hasToString("\"a value of some length\"");
        }
    }

    static Stream<Arguments> badFrames() {
        String endless = "1".repeat(70_000);
        return Stream.of(
                arguments("invalid multibulk length", "*many\r\n"),
                arguments("invalid multibulk length", "*99999999999\r\n"),
                arguments("expected '$', got ':'", "*1\r\n:4\r\n"),
                arguments("invalid bulk length", "*1\r\n$-2\r\n"),
                arguments("invalid bulk length", "*1\r\n$4x\r\n"),
                arguments("invalid bulk length", "*1\r\n$536870913\r\n"),
                arguments("invalid CRLF in request", "*1\r\n$4\r\nPINGPONG\r\n"),
                arguments("unbalanced quotes in request", "ECHO \"open\r\n"),
                arguments("too big inline request", endless),
                arguments("too big mbulk count string", "*" + endless),
                arguments("too big bulk count string", "*1\r\n$" + endless));
    }

    @ParameterizedTest(name = "[{index}] {0}")
    @MethodSource("badFrames")
    void badFrameGetsAnErrorAfterEarlierRepliesAndClosesOnlyItsConnection(
            String error, String frame, Client client, Client bystander) {
        client.offer(request("SET", "k", "v") + request("GET", "k") + frame);
        assertThat(client.readUntilClosed())
                .isEqualTo("+OK\r\n$1\r\nv\r\n-ERR Protocol error: " + error + "\r\n");
        bystander.expect("GET k => \"v\"");
    }

    @Test
    void nothingAfterABadFrameIsRun(Client client, Client bystander) {
        client.write("*1\r\n$x\r\n" + request("SET", "k", "v"));
        assertThat(client.readUntilClosed()).startsWith("-ERR Protocol error").hasLineCount(1);
        bystander.expect("EXISTS k => :0");
    }

    @Test
    void pipelineOf64MegabytesWrittenBeforeAnyReadCompletes(Client client) {
        int count = 64 * 1024;
        IntFunction<String> payload = i -> "%08d".formatted(i).repeat(128);
        for (int i = 0; i < count; i++) {
            client.write(request("ECHO", payload.apply(i)));
        }
        for (int i = 0; i < count; i++) {
            assertThat(client.read().text()).isEqualTo(payload.apply(i));
        }
    }

    @Test
    void halfClosedClientGetsAllItsReplies(Client client) {
        client.call("SET", "large", MEGABYTE);
        client.write((request("GET", "large") + request("INCR", "n")).repeat(32));
        client.closeOutput();
        for (int i = 1; i <= 32; i++) {
            assertThat(client.read().text().length()).isEqualTo(MEGABYTE.length());
            assertThat(client.read().number()).isEqualTo(i);
        }
        assertThat(client.readUntilClosed()).isEmpty();
    }

    @Test
    void requestCutOffByADisconnectIsNotRun(Client client, Client bystander) {
        client.write("*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$5\r\nval");
        client.closeOutput();
        assertThat(client.readUntilClosed()).isEmpty();
        bystander.expect("EXISTS k => :0");
    }

    @Test
    void clientsThatNeverReadHoldUpNobody(ServerProcess server, Client client) {
        client.call("SET", "large", MEGABYTE);
        int stalled = 8;
        for (int i = 0; i < stalled; i++) {
            server.connect().write(request("INCR", "begun") + request("GET", "large").repeat(24));
        }
        Await.until(
                "all have begun", () -> client.call("GET", "begun").text().equals("" + stalled));
        for (int i = 1; i <= 200; i++) {
            assertThat(client.call("APPEND", "large", "y").number())
                    .isEqualTo(MEGABYTE.length() + i);
        }
        client.expect("FLUSHALL => +OK");
    }

    @Test
    void lineBreaksEchoedInAnErrorCannotSplitTheReply(Client client) {
        String forged = "a\r\n+FORGED\rb\nc";
        List<List<String>> commands =
                List.of(
                        List.of(forged),
                        List.of("NOSUCH", forged),
                        List.of("CLIENT", forged),
                        List.of("EXPIRE", "k", "1", forged),
                        List.of("CONFIG", "SET", forged, "1"),
                        List.of("HELLO", "2", forged));
        for (List<String> command : commands) {
            assertThat(client.attempt(command.toArray()).toString())
                    .startsWith("-ERR")
                    .contains("a  +FORGED b c");
            client.expect("PING => +PONG");
        }
    }
}
