package dev.olivine.persistence.rdb;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.Snapshot;

import org.junit.jupiter.api.Test;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

class RdbTest {
    private record Stored(int database, String key, String value, long deadline) {}

    @Test
    void theChecksumHasItsPublishedCheckValue() {
        assertThat(Crc64.update(0, Bytes.of("123456789").array(), 0, 9))
                .isEqualTo(0xE9C6D914C4B8D9CAL);
    }

    @Test
    void stringsOfEveryLengthFormComeBack() throws IOException {
        List<Stored> stored = new ArrayList<>();
        for (int length : new int[] {0, 1, 63, 64, 16_383, 16_384, 262_100, 262_144, 900_000}) {
            stored.add(
                    new Stored(
                            length % 3,
                            "k".repeat(length),
                            "v".repeat(length),
                            length % 2 == 0 ? NO_DEADLINE : length));
        }
        assertThat(read(write(stored))).containsExactlyInAnyOrderElementsOf(stored);
    }

    @Test
    void eachDatabaseSaysOnceHowManyKeysItHas() throws IOException {
        List<Stored> stored = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            stored.add(new Stored(i % 3 == 0 ? 0 : 2, "k" + i, "v", NO_DEADLINE));
        }
        assertThat(expectedKeys(write(stored))).containsExactlyInAnyOrder("0:100", "2:200");
    }

    @Test
    void aCountOfKeysIsBelievedOnlyAsFarAsTheFileCouldHoldThem() throws IOException {
        String file = "REDIS0003\u00FB\u0080\u007F\0\0\0\0\0\1k\1v\u00FF";
        assertThat(expectedKeys(Bytes.of(file).array())).containsExactly("0:1");
    }

    @Test
    void integerStringsAndSecondDeadlinesOfOtherWritersAreRead() throws IOException {
        String file = "REDIS0003\u00FD\u0010\0\0\0\0\u00C0\u00FF\u00C190\u00FF";
        assertThat(read(Bytes.of(file).array()))
                .containsExactly(new Stored(0, "-1", "12345", 16_000));
    }

    @Test
    void aListpackKeepsIntegersAndStringsOfEveryWidth() throws IOException {
        List<String> elements = new ArrayList<>(List.of("", "-", "007", "1x"));
        for (int bit = 0; bit < Long.SIZE; bit++) {
            for (long value : new long[] {1L << bit, (1L << bit) - 1, -(1L << bit), ~(1L << bit)}) {
                elements.add(Long.toString(value));
            }
        }
        for (int length : new int[] {63, 64, 125, 126, 4095, 4096, 16_377, 16_378, 16_379}) {
            elements.add("s".repeat(length));
        }
        ListpackWriter writer = new ListpackWriter();
        elements.forEach(element -> writer.add(Bytes.of(element)));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RdbOutput out = new RdbOutput(bytes, 64);
        writer.writeTo(out);
        out.finish();

        ListpackReader listpack =
                new ListpackReader(new RdbInput(Bytes.of(bytes.toByteArray()), "it", _ -> {}));
        for (String element : elements) {
            assertThat(listpack.next()).hasToString(element);
        }
        assertThat(listpack.hasNext()).isFalse();
    }

    @Test
    void librariesComeBackFromTheirPayloadUnlessABitHasFlipped() throws IOException {
        List<Bytes> sources = List.of(Bytes.of("#!lua name=a"), Bytes.of("b".repeat(2000)));
        Bytes payload = DumpPayload.ofLibraries(sources, _ -> {});
        assertThat(DumpPayload.open(payload).readLibraries(_ -> {})).isEqualTo(sources);
        payload.array()[5] ^= 1;
        assertThat(DumpPayload.open(payload)).isNull();
    }

    @Test
    void whatCannotBeReadIsRefusedByName() {
        assertThatThrownBy(() -> read(Bytes.of("VALKEY081").array()))
                .hasMessageContaining("RDB version 81");
        assertThatThrownBy(() -> read(Bytes.of("REDIS0011c").array()))
                .hasMessageContaining("type 99");
        assertThatThrownBy(() -> read(Bytes.of("REDIS0011\u00FE\u0003").array()))
                .hasMessageContaining("database 3");
        assertThatThrownBy(() -> read(Bytes.of("REDIS0011\0\u0080\u007F\0\0\0").array()))
                .hasMessageContaining("offset 15: a string runs past the end");
    }

    private static byte[] write(List<Stored> stored) throws IOException {
        Keyspace keyspace = new Keyspace(3, false, InstantSource.system(), new Random(1));
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(Keyspace.ALL_SHARDS);
        for (Stored one : stored) {
            locked.database(one.database())
                    .put(keyspace.key(Bytes.of(one.key())), Bytes.of(one.value()), one.deadline());
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        RdbWriter writer = new RdbWriter(out, RdbDialect.COMMON);
        Snapshot snapshot = locked.whole().snapshot();
        for (Snapshot.Page page = snapshot.next(); page != null; page = snapshot.next()) {
            writer.write(page, snapshot);
        }
        writer.finish();
        return out.toByteArray();
    }

    private static List<String> expectedKeys(byte[] bytes) throws IOException {
        List<String> counts = new ArrayList<>();
        RdbReader.KeySink sink =
                new RdbReader.KeySink() {
                    @Override
                    public void expectKeys(int database, long keys) {
                        counts.add(database + ":" + keys);
                    }
                };
        new RdbReader(new ByteArrayInputStream(bytes), "dump.rdb", bytes.length, 3, sink).read();
        return counts;
    }

    private static List<Stored> read(byte[] bytes) throws IOException {
        List<Stored> found = new ArrayList<>();
        RdbReader.KeySink sink =
                new RdbReader.KeySink() {
                    @Override
                    public void expect(long length) {
                        assertThat(length).isLessThanOrEqualTo(bytes.length);
                    }

                    @Override
                    public ValueSink key(int database, Bytes key, long deadline) {
                        return new ValueSink() {
                            @Override
                            public void string(Bytes value, long offset) {
                                found.add(
                                        new Stored(
                                                database,
                                                key.toString(),
                                                value.toString(),
                                                deadline));
                            }
                        };
                    }
                };
        new RdbReader(new ByteArrayInputStream(bytes), "dump.rdb", bytes.length, 3, sink).read();
        return found;
    }
}
