package dev.olivine.persistence.rdb;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.ValueType;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** The forms that today's peers no longer write, or write only in part, spelled out in hex. */
class EncodingsTest {
    private static final String ZIPLIST = "12 12000000 0d000000 0200 000161 03c03930 ff";
    private static final String TIMED_LISTPACK =
            "16 16000000 0600 816102 0101 0901 816202 816302 0001 ff";

    /** A value's code and bytes, and what it holds: names, values, scores and deadlines. */
    private static final Map<String, String> VALUES =
            new TreeMap<>(
                    Map.ofEntries(
                            Map.entry("00 c3 06 0c 016162 e00101 ", "abababababab"),
                            Map.entry(
                                    "03 03 0161 03312e35 0162 fe 0163 ff",
                                    "zset a:1.5 b:Infinity c:-Infinity"),
                            Map.entry("09 0d 01 0161 fe01000000 02 62 0000 ff", "hash a=b"),
                            Map.entry("0a " + ZIPLIST, "list a 12345"),
                            Map.entry(
                                    "0a 2f 2f000000 00000000 ffff 00f1 02fe80 03f0ffff7f"
                                        + " 05d000000080 06e00000000001000000 0a400161 fe04000000fd"
                                        + " ff",
                                    "list 0 -128 8388607 -2147483648 4294967296 a 12"),
                            Map.entry("0b 0c 02000000 02000000 ffff 0700", "set -1 7"),
                            Map.entry("0b 10 08000000 01000000 0000000001000000", "set 4294967296"),
                            Map.entry("0c " + ZIPLIST, "zset a:12345.0"),
                            Map.entry("0d " + ZIPLIST, "hash a=12345"),
                            Map.entry("0e 02 " + ZIPLIST + ZIPLIST, "list a 12345 a 12345"),
                            Map.entry("12 02 01 0161 02 0a 0a000000 0100 dfff02 ff", "list a -1"),
                            Map.entry("16 02 09 0161 0131 00 0162 0163", "hash a=1@9 b=c"),
                            Map.entry("17 " + TIMED_LISTPACK, "hash a=1@9 b=c"),
                            Map.entry(
                                    "18 0800000000000000 02 02 0161 0131 00 0162 0163",
                                    "hash a=1@9 b=c"),
                            Map.entry("19 0900000000000000 " + TIMED_LISTPACK, "hash a=1@9 b=c")));

    @Test
    void eachIsReadFromAStreamOfUnknownLength() throws IOException {
        for (Map.Entry<String, String> value : VALUES.entrySet()) {
            assertThat(read(file(value.getKey()))).isEqualTo(value.getValue());
        }
    }

    @ParameterizedTest
    @CsvSource({
        "07 8145e25238df912c00, data of the module type 'ReJSON-RL'",
        "1c 00, array",
        "08 00, unknown type 8",
        "00 c3 01 7fff 00, impossible length",
        "00 80 40000000 61, ends too early",
        "0a 0b 0b000000 0a000000 0100 ff, ziplist that ends there is damaged",
        "03 01 0161 fd, not a number"
    })
    void whatCannotBeLoadedIsRefusedWithItsKeyAndCause(String value, String cause) {
        assertThatThrownBy(() -> read(file(value)))
                .hasMessageContainingAll("at offset", cause, "key \"k\" in database 0");
    }

    @Test
    void aGarbledFileIsReadOrRefusedAtAnOffsetWithinIt() {
        Random random = new Random(1);
        List<byte[]> files = VALUES.keySet().stream().map(EncodingsTest::file).toList();
        int refused = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] original = files.get(random.nextInt(files.size()));
            byte[] bytes =
                    Arrays.copyOf(
                            original, original.length - (round % 10 == 0 ? random.nextInt(16) : 0));
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = 9 + random.nextInt(bytes.length - 9);
                bytes[at] =
                        (byte)
                                (random.nextBoolean()
                                        ? random.nextInt(256)
                                        : bytes[at] ^ (1 << random.nextInt(8)));
            }
            try {
                read(bytes);
            } catch (IOException e) {
                assertThat(((UnreadableException) e).offset()).isBetween(9L, (long) bytes.length);
                refused++;
            }
        }
        assertThat(refused).isBetween(10_000, 19_900);
    }

    /** Its checksum is zero, which switches that check off. */
    private static byte[] file(String value) {
        String hex = value.replace(" ", "");
        return HexFormat.of()
                .parseHex(
                        "524544495330303134"
                                + hex.substring(0, 2)
                                + "016b"
                                + hex.substring(2)
                                + "ff"
                                + "00".repeat(8));
    }

    private static String read(byte[] file) throws IOException {
        StringBuilder text = new StringBuilder();
        ValueSink printer =
                new ValueSink() {
                    @Override
                    public void string(Bytes value, long offset) {
                        text.append(value);
                    }

                    @Override
                    public void module(ModuleReader value) throws IOException {
                        value.read(ModuleTypes.NONE);
                    }

                    @Override
                    public ElementSink collection(ValueType type) {
                        text.append(type.label());
                        return (name, value, score, deadline) ->
                                text.append(' ')
                                        .append(name)
                                        .append(type == ValueType.HASH ? "=" + value : "")
                                        .append(type == ValueType.SORTED_SET ? ":" + score : "")
                                        .append(deadline == NO_DEADLINE ? "" : "@" + deadline);
                    }
                };
        RdbReader.KeySink sink =
                new RdbReader.KeySink() {
                    @Override
                    public void expect(long bytes) {
                        assertThat(bytes).as("an allocation").isLessThanOrEqualTo(64 * 1024);
                    }

                    @Override
                    public ValueSink key(int database, Bytes name, long deadline) {
                        return printer;
                    }
                };
        new RdbReader(new ByteArrayInputStream(file), "it", RdbReader.UNKNOWN_SIZE, 1, sink).read();
        return text.toString();
    }
}
