package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.util.HexFormat;
import java.util.List;

/**
 * Opens files that the first release wrote, which every later one must. Never write them anew. It
 * wrote a base with deadlines on fields in Valkey's format, and gave a snapshot's time in seconds.
 */
class ReleasedFormatTest {
    private static final String MANIFEST =
            """
            file appendonly.aof.2.base.rdb seq 2 type b
            file appendonly.aof.2.incr.aof seq 2 type i
            """;

    private static final String BASE =
            """
            56414c4b4559303830fa056374696d650a31373938373736303034fe0000046c6f6e672878787878
            787878787878787878787878787878787878787878787878787878787878787878787878fc00d8c3
            2cbb03000001016c030161013101620201740201780137fe020405706c61696e0101660176fe0005
            017a020162000000000000f0ff0161000000000000f83f16016802046b6570740131ffffffffffff
            ffff03647565013200d8c32cbb030000fc00d8c32cbb03000000016e0234310001730576616c7565
            fff4744a127af4b547
            """;

    /** Each space or line end stands for CRLF. */
    private static final String INCREMENT =
            """
            #OLIVINE:1:f5adaa5a6d29034f:421174fe #F:000000000067:01a2cf67a38a:7e2bb429:d4edd948
            *2 $6 SELECT $1 0 *1 $5 MULTI *2 $4 INCR $1 n *3 $6 APPEND $1 s $1 d *1 $4 EXEC
            #F:0000000000a9:01a2cf67a38d:ba4667d0:fa40986e *2 $6 SELECT $1 0 *1 $5 MULTI *4 $4
            HSET $1 h $5 later $1 3 *6 $10 HPEXPIREAT $1 h $13 4102444800001 $6 FIELDS $1 1 $5
            later *1 $4 EXEC #F:00000000002c:01a2cf67a38f:4e3def3a:b9a86df3 *2 $6 SELECT $1 0 *2
            $4 LPOP $1 l #F:000000000034:01a2cf67a395:3ac23e78:23af73de *2 $6 SELECT $1 0 *3 $3
            SET $1 f $3 0.5 #F:000000000036:01a2cf67a397:6028caa2:679971ae *2 $6 SELECT $1 2 *3
            $3 SET $5 moved $1 1 #F:000000000037:01a2cf67a39a:1ee85660:a9d7beba *2 $6 SELECT $1
            2 *3 $4 MOVE $5 moved $1 1 #F:000000000000:01a2cf67a4f1:00000000:b7f17678
            """;

    /** Saved after the increment's last write. */
    private static final String DUMP =
            """
            56414c4b4559303830fa056374696d650a31373938373736303035fe0000016603302e35fe010005
            6d6f7665640131fe0000046c6f6e6728787878787878787878787878787878787878787878787878
            78787878787878787878787878787878fc00d8c32cbb03000001016c020131016202017402017801
            37fe020405706c61696e0101660176fe0005017a020162000000000000f0ff0161000000000000f8
            3f16016803056c61746572013301d8c32cbb030000046b6570740131ffffffffffffffff03647565
            013200d8c32cbb030000fc00d8c32cbb03000000016e0234320001730676616c756564ff6e220d70
            b84aefb6
            """;

    private static final String DEADLINE = ":4102444800000";

    private final MemoryDisk disk = new MemoryDisk(1);

    @ParameterizedTest
    @ValueSource(strings = {"no", "yes"})
    void aLogOpensWholeAndGoesOn(String valuesOnDisk) throws IOException {
        putInLog("manifest", Bytes.of(MANIFEST).array());
        putInLog("2.base.rdb", fromHex(BASE));
        putInLog("2.incr.aof", Bytes.of(INCREMENT.replaceAll("\\s", "\r\n")).array());

        assertWholeAcrossARestart(valuesOnDisk);
        assertThat(disk.list(TestServer.LOG_DIRECTORY))
                .as("it was appended to, and not imported")
                .noneMatch(name -> name.startsWith("imported"))
                .contains("appendonly.aof.2.incr.aof");
    }

    @ParameterizedTest
    @ValueSource(strings = {"no", "yes"})
    void aDumpOpensWhole(String valuesOnDisk) throws IOException {
        disk.put(TestServer.DIRECTORY.resolve("dump.rdb"), fromHex(DUMP));

        assertWholeAcrossARestart(valuesOnDisk);
    }

    private void assertWholeAcrossARestart(String valuesOnDisk) throws IOException {
        for (int start = 1; start <= 2; start++) {
            try (TestServer server = new TestServer(disk, "--values-on-disk", valuesOnDisk)) {
                assertThat(server.client.call("INCR starts")).isEqualTo(":" + start);
                assertThat(server.client.state().entrySet())
                        .map(key -> key.getKey() + " " + key.getValue())
                        .isEqualTo(expected(start));
            }
        }
    }

    private static List<String> expected(int starts) {
        return List.of(
                "0/f [0.5, :-1]",
                "0/h [{due=2 [" + DEADLINE + "], kept=1 [:-1], later=3 [:4102444800001]}, :-1]",
                "0/l [[1, b], " + DEADLINE + "]",
                "0/long [" + "x".repeat(40) + ", :-1]",
                "0/n [42, " + DEADLINE + "]",
                "0/s [valued, :-1]",
                "0/starts [" + starts + ", :-1]",
                "0/t [[7, x], :-1]",
                "0/z [scores=[b, -inf, a, 1.5], :-1]",
                "1/moved [1, :-1]",
                "2/plain [{f=v [:-1]}, :-1]");
    }

    private void putInLog(String suffix, byte[] bytes) {
        disk.put(TestServer.LOG_DIRECTORY.resolve("appendonly.aof." + suffix), bytes);
    }

    private static byte[] fromHex(String lines) {
        return HexFormat.of().parseHex(lines.replace("\n", ""));
    }
}
