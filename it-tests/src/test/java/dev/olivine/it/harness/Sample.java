package dev.olivine.it.harness;

import java.util.List;

/** Data that takes every kind of write, and every size of length field, through the files. */
public final class Sample {
    private static final String FIELD_DEADLINES =
            """
            HSETEX leases EX 100000 FIELDS 7 a 1 b 2 c 3 d 4 e 5 f 6 g 7
            HSETEX leases KEEPTTL FIELDS 2 a 8 new 9
            HINCRBY leases b 1
            HINCRBYFLOAT leases c 0.5
            HPERSIST leases FIELDS 1 d
            HGETEX leases PX 200000000 FIELDS 1 e
            HEXPIRE leases 0 FIELDS 1 f
            HSETEX leases PXAT 1 FIELDS 1 g 1
            HEXPIRE hash:3000 300000 LT FIELDS 3 f1 f2 none
            """;

    private Sample() {}

    /** Writes the sample. Doing so again changes the data further. */
    public static void writeTo(ServerProcess server) {
        writePortablePartTo(server);
        try (Client client = server.connect()) {
            run(client, FIELD_DEADLINES);
        }
    }

    /** Leaves out the deadlines of fields, which make a snapshot that only Valkey can read. */
    public static void writePortablePartTo(ServerProcess server) {
        try (Client client = server.connect()) {
            writeCollections(client);
            writeGroups(client);
            client.callEach(2000, i -> List.of("INCRBY", "count:" + i, (long) i * i * i - 70_000));
            for (int length : new int[] {0, 63, 64, 16_383, 16_384, 300_000}) {
                client.call("SET", "long:" + length, "x".repeat(length));
            }
            client.call("APPEND", "\0\r\n#\377", "\r\n#not a frame\r\n*1\r\n\377");
            run(
                    client,
                    """
                    SET padded 007
                    SET dated a PXAT 4400000000456
                    SETEX leased 100000 a
                    APPEND leased b
                    SET leased c KEEPTTL
                    SET released a EX 100000
                    GETEX released PERSIST
                    MSETEX 2 left 1 right 2 EX 200000
                    EXPIRE left 300000 GT
                    SET right 3 IFEQ 2
                    SET right 4 IFNE 9
                    SET right 5 IFNE 4
                    SET hashed hello
                    SET hashed bye IFDEQ 9555e8555c62dcfd
                    MSET gone:1 a gone:2 b gone:3 c gone:4 d
                    DELIFEQ gone:1 a
                    DELEX gone:2 IFNE a
                    GETDEL gone:3
                    EXPIRE gone:4 -1
                    INCRBYFLOAT float 0.1
                    INCRBYFLOAT float 0.2
                    SETRANGE sparse 40 end
                    COPY dated copied DB 15 REPLACE
                    MULTI
                    INCR visits
                    SELECT 1
                    SET flushed a
                    FLUSHDB
                    SET draft a EX 400000
                    RENAME draft final
                    MOVE final 2
                    EXEC
                    SWAPDB 2 3
                    INCR visits
                    """);
        }
    }

    private static void writeCollections(Client client) {
        for (int size : new int[] {5, 3000}) {
            client.callEach(size, i -> List.of("HINCRBY", "hash:" + size, "f" + i, i));
            client.callEach(
                    size, i -> List.of("XADD", "stream:" + size, "*", "f" + i / 7 % 2, i - 9));
            client.callEach(size, i -> List.of("RPUSH", "list:" + size, "e" + i));
            client.callEach(size, i -> List.of("SADD", "set:" + size, "m" + i));
            client.callEach(size, i -> List.of("SADD", "integers:" + size, i * i - 9));
            client.callEach(size, i -> List.of("ZINCRBY", "zset:" + size, i % 7 - 2.5, "m" + i));
        }
        run(
                client,
                """
                HINCRBYFLOAT hash:5 float 0.1
                HSETNX hash:5 f1 no
                HDEL hash:3000 f7 f8
                HGETDEL hash:3000 FIELDS 2 f9 none
                HSETEX hash:5 XX FIELDS 1 plain yes
                PEXPIREAT hash:3000 4400000000456
                LPOP list:3000 3
                LMOVE list:3000 list:5 RIGHT LEFT
                LSET list:5 1 changed
                SPOP set:3000 1100
                SPOP set:5
                SMOVE integers:5 set:5 -9
                SUNIONSTORE union set:5 integers:5
                SUNIONSTORE popped set:5
                SPOP popped 100
                ZADD zset:5 inf top -inf bottom
                ZPOPMIN zset:3000 2
                COPY zset:3000 zset:copy REPLACE
                """);
    }

    private static void writeGroups(Client client) {
        client.attempt("XGROUP", "CREATE", "stream:3000", "workers", 0);
        client.attempt("XGROUP", "CREATE", "stream:empty", "early", "$", "MKSTREAM");
        client.call("XADD", "stream:5", "*", "long", "x".repeat(70_000), "", "");
        ParsedReply oldest = client.call("XRANGE", "stream:3000", "-", "+", "COUNT", 200);
        run(
                client,
                """
                XREADGROUP GROUP workers ann COUNT 250 STREAMS stream:3000 >
                XREADGROUP GROUP workers bob NOACK COUNT 5 STREAMS stream:3000 >
                XREADGROUP GROUP workers ann COUNT 5 STREAMS stream:3000 0
                XREADGROUP GROUP early idle STREAMS stream:empty >
                XTRIM stream:3000 MAXLEN ~ 2850
                XDEL stream:3000 %s
                XAUTOCLAIM stream:3000 workers cy 0 0 COUNT 120
                PEXPIREAT stream:empty 4400000000456
                """
                        .formatted(oldest.items().getLast().item(0).text()));
    }

    private static void run(Client client, String commands) {
        commands.lines().forEach(line -> client.call((Object[]) line.split(" ")));
    }
}
