package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The clients of the daemon that {@code make-start-cache.bash} runs. That JVM records which classes
 * it loaded and how its hot methods behaved, so that later ones compile those at once.
 *
 * <p>Compiled code is thrown away when it meets a branch that its profile never saw. So the mix is
 * broad rather than like any one application: every type, hits and misses, lone requests and
 * pipelines, with the log on and then off.
 */
public final class TrainingWorkload {
    private static final Duration PHASE = Duration.ofMillis(1500);
    private static final int[] DEPTHS = {1, 1, 1, 1, 4, 16, 16, 16, 100};
    private static final int CLIENTS = 8;
    private static final int BATCHES = 2000;

    /** A {@code #} is a number below 100,000, a {@code ?} one below 100, and {@code *} a value. */
    private static final List<String> COMMON = List.of("GET key:#", "SET key:# *");

    private static final List<String> OTHERS =
            """
            SET ttl:# * EX 1?
            GET ttl:#
            DEL key:#
            EXISTS key:#
            EXPIRE key:# 9?
            INCR count:?
            MGET key:# key:# key:#
            MSET key:# * key:# *
            HSET hash:? field:? ?
            HGET hash:? field:?
            HGETALL hash:?
            LPUSH list:? *
            RPOP list:?
            LRANGE list:? 0 9
            SADD set:? member:?
            SISMEMBER set:? member:?
            ZADD rank:? # member:?
            ZRANGE rank:? 0 9 WITHSCORES
            PING
            """
                    .lines()
                    .toList();

    /** These run once, for the classes that they load. */
    private static final List<String> LAST =
            List.of(
                    "CLIENT SETINFO lib-name training",
                    "XADD stream MAXLEN 9 1-1 field *",
                    "EVAL return(redis.call('get','count:1')) 0",
                    "SCAN 0",
                    "CONFIG GET save",
                    "INFO",
                    "MULTI",
                    "EXEC",
                    "SAVE");

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record TrainingBatch(byte[] bytes, int requests) {}

    private final Random random = new Random(1);
    private final int port;

    private TrainingWorkload(int port) {
        this.port = port;
    }

    /** Takes the port of a daemon on this machine, and stops that daemon at the end. */
    public static void main(String[] args) throws IOException {
        new TrainingWorkload(Integer.parseInt(args[0])).run();
    }

    private void run() throws IOException {
        List<TrainingBatch> batches = new ArrayList<>();
        while (batches.size() < BATCHES) {
            batches.add(randomBatch());
        }
        try (Socket operator = connect()) {
            repeat(batches);
            exchange(List.of(operator), List.of(encode(List.of("CONFIG SET appendonly no"))), 0);
            repeat(batches);
            exchange(List.of(operator), List.of(encode(LAST)), 0);
            operator.getOutputStream().write(encode(List.of("HELLO 3", "SHUTDOWN")).bytes());
            operator.getInputStream().readAllBytes();
        }
    }

    private void repeat(List<TrainingBatch> batches) throws IOException {
        List<Socket> clients = new ArrayList<>();
        while (clients.size() < CLIENTS) {
            clients.add(connect());
        }
        long end = System.nanoTime() + PHASE.toNanos();
        for (int first = 0; System.nanoTime() - end < 0; first += CLIENTS) {
            exchange(clients, batches, first);
        }
        for (Socket client : clients) {
            client.close();
        }
    }

    /** Has each client send a batch, and then reads all the replies. */
    private static void exchange(List<Socket> clients, List<TrainingBatch> batches, int first)
            throws IOException {
        for (int i = 0; i < clients.size(); i++) {
            clients.get(i)
                    .getOutputStream()
                    .write(batches.get((first + i) % batches.size()).bytes());
        }
        for (int i = 0; i < clients.size(); i++) {
            InputStream replies = new BufferedInputStream(clients.get(i).getInputStream());
            skipReplies(replies, batches.get((first + i) % batches.size()).requests());
        }
    }

    private static void skipReplies(InputStream replies, int count) throws IOException {
        for (int owed = count; owed > 0; owed--) {
            int type = replies.read();
            int length = 0;
            for (int next = replies.read(); next != '\n'; next = replies.read()) {
                if (next < 0) {
                    throw new EOFException("the daemon has closed the connection");
                } else if (next == '-' || length < 0) {
                    length = -1;
                } else if (next != '\r') {
                    length = 10 * length + next - '0';
                }
            }
            if (type == '$' && length >= 0) {
                replies.skipNBytes(length + 2L);
            } else if (type == '*') {
                owed += Math.max(length, 0);
            }
        }
    }

    private TrainingBatch randomBatch() {
        List<String> mix = random.nextInt(4) == 0 ? OTHERS : COMMON;
        return encode(
                random.ints(DEPTHS[random.nextInt(DEPTHS.length)], 0, mix.size())
                        .mapToObj(mix::get)
                        .toList());
    }

    private TrainingBatch encode(List<String> templates) {
        StringBuilder text = new StringBuilder();
        for (String template : templates) {
            String[] words = template.split(" ", -1);
            text.append('*').append(words.length).append("\r\n");
            for (String word : words) {
                String filled = fill(word);
                text.append('$')
                        .append(filled.length())
                        .append("\r\n")
                        .append(filled)
                        .append("\r\n");
            }
        }
        return new TrainingBatch(text.toString().getBytes(US_ASCII), templates.size());
    }

    private String fill(String word) {
        String stem = word.substring(0, word.length() - 1);
        return switch (word.charAt(stem.length())) {
            case '#' -> stem + random.nextInt(100_000);
            case '?' -> stem + random.nextInt(100);
            case '*' -> "v".repeat(1 + random.nextInt(4 << random.nextInt(9)));
            default -> word;
        };
    }

    private Socket connect() throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setTcpNoDelay(true);
        return socket;
    }
}
