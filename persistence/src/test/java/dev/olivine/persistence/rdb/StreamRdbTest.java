package dev.olivine.persistence.rdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.stream.IdempotentMessage;
import dev.olivine.storage.value.StreamValue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

class StreamRdbTest {
    /** Whether a stream has what only Redis 8.8's form can hold. */
    private enum Extra {
        NONE,
        RELEASED_AND_PRODUCER
    }

    @ParameterizedTest
    @CsvSource({
        "15, added 1 deleted 0-0, read -2, active 100",
        "19, added 2 deleted 5-2, read 1, active 100",
        "21, added 2 deleted 5-2, read 1, active 90",
        "26, added 2 deleted 5-2, read 1, active 90",
        "27, added 2 deleted 5-2, read 1, active 90"
    })
    void everyFormIsReadWithWhatItHas(int code, String counters, String read, String active)
            throws IOException {
        assertThat(parts(code, encode(code, Extra.NONE)))
                .containsExactly(
                        "5-1 [name, 7]",
                        "last 5-2 " + counters,
                        "g at 5-1 " + read,
                        "c seen 100 " + active,
                        "5-1 given at 80, 3 times");
    }

    @Test
    void releasedEntriesAndProducersAreRead() throws IOException {
        assertThat(
                        parts(
                                RdbFormat.STREAM_5,
                                encode(RdbFormat.STREAM_5, Extra.RELEASED_AND_PRODUCER)))
                .endsWith("5-1 released, 3 times", "p sent m as 5-1");
    }

    @ParameterizedTest
    @CsvSource({"15, 0, 1", "15, 2, 2", "21, 0, 2", "21, 2, 2"})
    void theEntriesOverruleAStoredLength(int code, long storedLength, long added)
            throws IOException {
        assertThat(parts(code, encode(code, Extra.NONE, storedLength)))
                .hasSize(5)
                .startsWith("5-1 [name, 7]")
                .anyMatch(part -> part.startsWith("last 5-2 added " + added + " "));
    }

    @Test
    void aStreamThatIsCutShortIsRefused() throws IOException {
        Bytes whole = encode(RdbFormat.STREAM_5, Extra.RELEASED_AND_PRODUCER);
        for (int length = 0; length < whole.length(); length++) {
            Bytes cut = whole.slice(0, length);
            assertThatThrownBy(() -> parts(RdbFormat.STREAM_5, cut))
                    .isInstanceOf(UnreadableException.class);
        }
    }

    @ParameterizedTest
    @CsvSource({"21, NONE", "27, RELEASED_AND_PRODUCER"})
    void aChangedByteIsRefusedOrGivesAStreamThatCanBeSavedAndReadAgain(int code, Extra extra)
            throws IOException {
        Bytes whole = encode(code, extra);
        Keyspace keyspace = new Keyspace(1, false, InstantSource.system(), new Random(1));
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, _ -> Bytes.EMPTY);
        locked.lock(Keyspace.ALL_SHARDS);
        Key key = keyspace.key(Bytes.of("s"));
        int refused = 0;
        for (int at = 0; at < whole.length(); at++) {
            for (int value : new int[] {0, 1, 2, 3, 0x7F, 0x80, 0x81, 0xF0, 0xFF}) {
                byte[] changed = whole.toArray();
                changed[at] = (byte) value;
                List<String> parts;
                try {
                    parts = parts(code, Bytes.of(changed));
                } catch (UnreadableException e) {
                    refused++;
                    continue;
                }
                StreamValue stream = locked.database(0).overwriting().stream(key);
                decode(code, Bytes.of(changed), new StreamBuilder(stream));
                ByteArrayOutputStream saved = new ByteArrayOutputStream();
                RdbOutput out = new RdbOutput(saved, 64);
                StreamWriter writer = new StreamWriter(out, stream);
                writer.write();
                out.finish();
                assertThat(parts(writer.code(), Bytes.of(saved.toByteArray()))).isEqualTo(parts);
            }
        }
        assertThat(refused).isGreaterThan(whole.length());
    }

    private static Bytes encode(int code, Extra extra) throws IOException {
        return encode(code, extra, 1);
    }

    /** A live entry and a deleted one, and a group whose consumer has the first. */
    private static Bytes encode(int code, Extra extra, long storedLength) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RdbOutput out = new RdbOutput(bytes, 64);
        lengths(out, 1, 16);
        firstId(out);
        ListpackWriter node = new ListpackWriter();
        for (String element : "1 1 1 name 0 2 0 0 7 4 1 0 1 1 other 8 6".split(" ", -1)) {
            node.add(Bytes.of(element));
        }
        node.writeTo(out);
        lengths(out, storedLength, 5, 2);
        if (code >= RdbFormat.STREAM_2) {
            lengths(out, 5, 1, 5, 2, 2);
        }
        lengths(out, 1);
        group(out, code, extra);
        if (code >= RdbFormat.STREAM_4) {
            idempotency(out, extra);
        }
        out.finish();
        return Bytes.of(bytes.toByteArray()).slice(0, bytes.size() - Long.BYTES);
    }

    private static void idempotency(RdbOutput out, Extra extra) throws IOException {
        lengths(out, 100, 100, extra == Extra.NONE ? 0 : 1);
        if (extra != Extra.NONE) {
            out.string(Bytes.of("p"));
            lengths(out, 1);
            out.string(Bytes.of("m"));
            lengths(out, 5, 1);
        }
        lengths(out, 0, 0);
    }

    private static void group(RdbOutput out, int code, Extra extra) throws IOException {
        out.string(Bytes.of("g"));
        lengths(out, 5, 1);
        if (code >= RdbFormat.STREAM_2) {
            lengths(out, 1);
        }
        lengths(out, 1);
        firstId(out);
        out.littleEndian(80);
        lengths(out, 3, 1);
        out.string(Bytes.of("c"));
        out.littleEndian(100);
        if (code >= RdbFormat.STREAM_3) {
            out.littleEndian(90);
        }
        // The entry is in the consumer's list, or in the list of released ones that follows it.
        if (extra != Extra.NONE) {
            lengths(out, 0);
        }
        lengths(out, 1);
        firstId(out);
        if (extra == Extra.NONE && code >= RdbFormat.STREAM_5) {
            lengths(out, 0);
        }
    }

    private static void firstId(RdbOutput out) throws IOException {
        out.bigEndian(5);
        out.bigEndian(1);
    }

    private static void lengths(RdbOutput out, long... numbers) throws IOException {
        for (long number : numbers) {
            out.length(number);
        }
    }

    private static void decode(int code, Bytes bytes, StreamSink sink) throws IOException {
        new StreamReader(new RdbInput(bytes, "the test", _ -> {}), code, sink).read();
    }

    private static List<String> parts(int code, Bytes bytes) throws IOException {
        List<String> parts = new ArrayList<>();
        decode(
                code,
                bytes,
                new StreamSink() {
                    @Override
                    public void entry(StreamId id, List<Bytes> fields) {
                        parts.add(id + " " + fields);
                    }

                    @Override
                    public void counters(StreamId lastId, long added, StreamId maxDeletedId) {
                        parts.add(
                                "last " + lastId + " added " + added + " deleted " + maxDeletedId);
                    }

                    @Override
                    public void group(Bytes name, StreamId lastDelivered, long entriesRead) {
                        parts.add(name + " at " + lastDelivered + " read " + entriesRead);
                    }

                    @Override
                    public void consumer(Bytes name, long seenMillis, long activeMillis) {
                        parts.add(name + " seen " + seenMillis + " active " + activeMillis);
                    }

                    @Override
                    public void pending(StreamId id, long deliveredMillis, long deliveries) {
                        parts.add(
                                id + " given at " + deliveredMillis + ", " + deliveries + " times");
                    }

                    @Override
                    public void released(StreamId id, long deliveries) {
                        parts.add(id + " released, " + deliveries + " times");
                    }

                    @Override
                    public void message(IdempotentMessage message) {
                        parts.add(
                                message.producer()
                                        + " sent "
                                        + message.name()
                                        + " as "
                                        + message.id());
                    }
                });
        return parts;
    }
}
