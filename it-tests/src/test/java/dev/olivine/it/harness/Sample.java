package dev.olivine.it.harness;

import java.util.List;

/** Data that takes every kind of write, and every size of length field, through the files. */
public final class Sample {
    private Sample() {}

    /** Writes the sample. Doing so again changes the data further. */
    public static void writeTo(Server server) {
        try (Client client = server.connect()) {
            client.callEach(2000, i -> List.of("INCRBY", "count:" + i, (long) i * i * i - 70_000));
            for (int length : new int[] {0, 63, 64, 16_383, 16_384, 300_000}) {
                client.call("SET", "long:" + length, "x".repeat(length));
            }
            client.call("APPEND", "\0\r\n#\377", "\r\n#not a frame\r\n*1\r\n\377");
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
            """
                    .lines()
                    .forEach(line -> client.call((Object[]) line.split(" ")));
        }
    }
}
