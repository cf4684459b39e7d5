package dev.olivine.server.daemon;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.server.scripting.Sha1;
import dev.olivine.storage.Bytes;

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
 * broad rather than like any one application: every type, scripts, hits and misses, lone requests
 * and pipelines, tables that grow, snapshots in progress, and the log on and then off.
 */
public final class TrainingWorkload {
    private static final Duration PHASE = Duration.ofMillis(1600);
    private static final int[] DEPTHS = {1, 1, 1, 1, 4, 16, 16, 16, 100};
    private static final int CLIENTS = 32;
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

    /**
     * Each line is a script, which is sent with one key and the arguments {@code ?} and {@code *}.
     */
    private static final List<String> SCRIPTS =
            """
            local n = redis.call('INCR', KEYS[1]) if n % 9 == 1 then redis.call('PEXPIRE', KEYS[1], 999) end \
            if n > tonumber(ARGV[1]) then return {0, redis.call('PTTL', KEYS[1])} end return {1, ARGV[1] - n}
            if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('DEL', KEYS[1]) end \
            return redis.call('SET', KEYS[1], ARGV[1], 'PX', 5000)
            local old = redis.call('HMGET', KEYS[1], 'a', 'b') local a = math.min(9, (tonumber(old[1]) or 0) + 0.25) \
            redis.call('HSET', KEYS[1], 'a', a, 'b', math.floor(a) .. ':' .. #ARGV[2]) return a >= 1 and old or false
            local function add(t, v) t[#t + 1] = v end local t, sum = {}, 0 for i = 1, 5 do add(t, i * ARGV[1] % 7) end \
            table.sort(t) for _, v in ipairs(t) do sum = sum + v end for k in pairs({a = 1}) do table.insert(t, k) end \
            return string.format('%d %s', sum, table.concat(t, ',')):gsub('%d+', '<%0>'):sub(2)
            local t = cjson.decode(cjson.encode({id = ARGV[1], sizes = {1, 2.5}, on = true})) \
            return type(t) == 'table' and unpack(cmsgpack.unpack(cmsgpack.pack(t)).sizes)
            """
                    .lines()
                    .map(script -> script.replace(' ', '\t'))
                    .toList();

    /**
     * Runs first, and long enough for a function and a loop to be compiled. The profiles then allow
     * for compiled Lua, and the JIT compiler need not start over when a server first meets some.
     */
    private static final String HOT_SCRIPT =
            "local function f(n) return n + 1 end local n = 0 for i = 1, 1.1e6 do n = f(n) end"
                    .replace(' ', '\t');

    /** An operator sends one of these after another, while the clients are busy. */
    private static final List<String> MAINTENANCE =
            List.of("BGREWRITEAOF", "INFO", "BGSAVE", "FLUSHALL");

    private static final Duration BETWEEN_MAINTENANCE = Duration.ofMillis(200);

    /** These run once, for the classes that they load. */
    private static final List<String> LAST =
            List.of(
                    "CLIENT SETINFO lib-name training",
                    "XADD stream MAXLEN 9 1-1 field *",
                    "SCAN 0",
                    "CONFIG GET save",
                    "INFO",
                    "MULTI",
                    "EXEC",
                    "SAVE");

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record TrainingBatch(byte[] bytes, int requests) {}

    private final Random random = new Random(1);
    private final List<String> scriptCalls = new ArrayList<>();
    private final int port;

    private TrainingWorkload(int port) {
        this.port = port;
    }

    /** Takes the port of a daemon on this machine, and stops that daemon at the end. */
    public static void main(String[] args) throws IOException {
        new TrainingWorkload(Integer.parseInt(args[0])).run();
    }

    private void run() throws IOException {
        TrainingBatch loads = encode(prepareScripts());
        List<TrainingBatch> batches = new ArrayList<>();
        while (batches.size() < BATCHES) {
            batches.add(randomBatch());
        }
        try (Socket operator = connect()) {
            exchange(List.of(operator), List.of(loads), 0);
            repeat(batches, operator);
            send(operator, "CONFIG SET appendonly no");
            repeat(batches, operator);
            exchange(List.of(operator), List.of(encode(LAST)), 0);
            operator.getOutputStream().write(encode(List.of("HELLO 3", "SHUTDOWN")).bytes());
            operator.getInputStream().readAllBytes();
        }
    }

    /**
     * Adds the calls of each script by source, by SHA-1 and as a function. Returns what loads them.
     */
    private List<String> prepareScripts() {
        List<String> loads = new ArrayList<>();
        loads.add("EVAL " + HOT_SCRIPT + " 0");
        for (String script : SCRIPTS) {
            String name = "script" + loads.size();
            loads.add("SCRIPT LOAD " + script);
            loads.add(
                    "FUNCTION LOAD #!lua\tname=%s\nredis.register_function('%1$s',function(KEYS,ARGV)%s\tend)"
                            .formatted(name, script));
            String arguments = " 1 " + name + ":? ? *";
            scriptCalls.add("EVAL " + script + arguments);
            scriptCalls.add("EVALSHA " + Sha1.hex(Bytes.of(script), _ -> {}) + arguments);
            scriptCalls.add("FCALL " + name + arguments);
        }
        return loads;
    }

    private void repeat(List<TrainingBatch> batches, Socket operator) throws IOException {
        List<Socket> clients = new ArrayList<>();
        while (clients.size() < CLIENTS) {
            clients.add(connect());
        }
        int first = 0;
        for (int turn = 0; turn < PHASE.toMillis() / BETWEEN_MAINTENANCE.toMillis(); turn++) {
            long end = System.nanoTime() + BETWEEN_MAINTENANCE.toNanos();
            for (; System.nanoTime() - end < 0; first += CLIENTS) {
                exchange(clients, batches, first);
            }
            send(operator, MAINTENANCE.get(turn % MAINTENANCE.size()));
        }
        for (Socket client : clients) {
            client.close();
        }
    }

    private void send(Socket operator, String command) throws IOException {
        exchange(List.of(operator), List.of(encode(List.of(command))), 0);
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
        List<String> mix =
                switch (random.nextInt(16)) {
                    case 0 -> scriptCalls;
                    case 1, 2, 3, 4 -> OTHERS;
                    default -> COMMON;
                };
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
