package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

class RequestReaderTest {
    private record Limits(long maxBulkBytes, long maxRequestBytes, boolean authenticated)
            implements RequestLimits {}

    private final CountingAllowance allowance = new CountingAllowance(Long.MAX_VALUE);

    @Test
    void requestsAreTheSameHoweverTheirBytesArrive() throws Exception {
        Random random = new Random(1);
        List<List<String>> sent = new ArrayList<>();
        StringBuilder wire = new StringBuilder();
        for (int i = 0; i < 300; i++) {
            int words = 1 + random.nextInt(i % 50 == 0 ? 3000 : 5);
            int longest = i % 60 == 1 ? 200_000 : 120;
            sent.add(Stream.generate(() -> randomBytes(random, longest)).limit(words).toList());
            Request request = Request.of(sent.getLast().toArray(String[]::new));
            wire.append(new String(request.data(), request.start(), request.size(), ISO_8859_1));
        }
        for (int piece : new int[] {1, 7, 1000, 1 << 20}) {
            assertThat(read(wire.toString(), piece, RequestLimits.NONE, allowance)).isEqualTo(sent);
        }
    }

    @Test
    void inlineCommandsMixWithArraysAndEmptyRequestsAreSkipped() throws Exception {
        String wire = "\r\nset a \"b c\"\r\n*0\r\n*-1\r\n*1\r\n$4\r\nPING\r\n  get\ta\n";
        assertThat(read(wire, 3, RequestLimits.NONE, allowance))
                .containsExactly(List.of("set", "a", "b c"), List.of("PING"), List.of("get", "a"));
    }

    @Test
    void anAnnouncedSizeTakesNoMemory() throws Exception {
        assertThat(read("*2000000000\r\n$500000000\r\nabc", 5, RequestLimits.NONE, allowance))
                .isEmpty();
        assertThat(allowance.peak).isZero();
    }

    @Test
    void memoryForALargeRequestIsGivenBack() throws Exception {
        String many = "*5000\r\n" + "$1\r\nx\r\n".repeat(5000);
        read(
                "*1\r\n$3000000\r\n" + "x".repeat(3_000_000) + "\r\n" + many,
                9999,
                RequestLimits.NONE,
                allowance);
        assertThat(allowance.peak).isBetween(6_000_000L, 6_500_000L);
        assertThat(allowance.held).isLessThan(200_000);
    }

    @Test
    void aRequestThatTheAllowanceCannotCoverIsRefused() {
        String wire = "*1\r\n$90000\r\n" + "x".repeat(90_000);
        assertThatThrownBy(() -> read(wire, 999, RequestLimits.NONE, new CountingAllowance(50_000)))
                .hasMessageStartingWith("OOM ");
    }

    static Stream<Arguments> badInput() {
        Limits open = new Limits(20_000, 100_000, true);
        Limits anonymous = new Limits(20_000, 100_000, false);
        return Stream.of(
                Arguments.of("invalid multibulk length", "*01\r\n", open),
                Arguments.of("invalid multibulk length", "*3000000000\r\n", open),
                Arguments.of("invalid bulk length", "*1\r\n$-1\r\n", open),
                Arguments.of("invalid bulk length", "*1\r\n$-9223372036854775808\r\n", open),
                Arguments.of("invalid bulk length", "*1\r\n$20001\r\n", open),
                Arguments.of("expected '$', got '+'", "*1\r\n+a\r\n", open),
                Arguments.of("invalid CRLF in request", "*1\r\n$1\r\nabc", open),
                Arguments.of("invalid CRLF in request", "*1\n$1\na\n", open),
                Arguments.of("unbalanced quotes in request", "get 'a\r\n", open),
                Arguments.of("too big inline request", "a".repeat(70_000), open),
                Arguments.of("too big mbulk count string", "*" + "1".repeat(70_000), open),
                Arguments.of("too big bulk count string", "*1\r\n$" + "1".repeat(70_000), open),
                Arguments.of(
                        "request is larger than client-query-buffer-limit",
                        "*99999\r\n" + "$1\r\nx\r\n".repeat(20_000),
                        open),
                Arguments.of("unauthenticated multibulk length", "*11\r\n", anonymous),
                Arguments.of("unauthenticated bulk length", "*1\r\n$16385\r\n", anonymous));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badInput")
    void badInputIsNamed(String cause, String wire, RequestLimits limits) {
        assertThatThrownBy(() -> read(wire, 4096, limits, allowance))
                .hasMessage("ERR Protocol error: " + cause);
    }

    private static List<List<String>> read(
            String wire, int piece, RequestLimits limits, MemoryAllowance allowance)
            throws IOException, ProtocolException {
        InputStream in =
                new ByteArrayInputStream(wire.getBytes(ISO_8859_1)) {
                    @Override
                    public synchronized int read(byte[] target, int offset, int length) {
                        return super.read(target, offset, Math.min(length, piece));
                    }
                };
        RequestReader reader = RequestReader.forClient(limits, allowance);
        List<List<String>> requests = new ArrayList<>();
        while (reader.fill(in) >= 0) {
            for (Request next = reader.next(); next != null; next = reader.next()) {
                Request request = next.copy();
                requests.add(
                        IntStream.range(0, request.count())
                                .mapToObj(i -> request.text(i, 1 << 30))
                                .toList());
            }
        }
        return requests;
    }

    private static String randomBytes(Random random, int longest) {
        byte[] bytes = new byte[random.nextInt(longest)];
        random.nextBytes(bytes);
        return new String(bytes, ISO_8859_1);
    }
}
