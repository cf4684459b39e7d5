package dev.olivine.persistence.log;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueLocation;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.table.EntryLayout;
import dev.olivine.storage.value.Entry;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

class EffectEncoderTest {
    /** Starts a new array of a fixed size each time that one is full. */
    private static final class Chunked extends EffectEncoder {
        final StringBuilder closed = new StringBuilder();
        final List<Long> valueOffsets = new ArrayList<>();
        private final int chunkBytes;

        Chunked(int chunkBytes) {
            this.chunkBytes = chunkBytes;
        }

        @Override
        protected void makeRoom(int wantedBytes) {
            closed.append(Bytes.of(buffer));
            buffer = new byte[chunkBytes];
            filled = 0;
        }

        @Override
        protected void valueEncoded(Entry entry, long bytesBack) {
            valueOffsets.add((long) closed.length() + filled - bytesBack);
        }

        String text() {
            return closed + new Bytes(buffer, 0, filled).toString();
        }
    }

    private final Effects effects = new Effects();

    @Test
    void aLoneEffectHasNoBracketsAndADatabaseIsSelectedOnce() {
        Chunked encoder = new Chunked(100);
        effects.add(3, Request.of("INCR", "k"));
        encoder.putUnit(effects);
        encoder.putUnit(effects);

        assertThat(encoder.text()).isEqualTo(resp("SELECT 3", "INCR k", "INCR k"));
    }

    @Test
    void aUnitHasTheSameBytesWhereverTheBuffersEnd() {
        String value = "v".repeat(70);
        effects.add(0, Request.of("INCR", "n"));
        effects.addSet(0, Bytes.of("a"), Bytes.of(value), entry(Entry.NO_DEADLINE));
        effects.addSet(1, Bytes.of(""), Bytes.of(value), entry(1234));
        effects.add(0, Bytes.of("DEL"), Bytes.of("b"));
        String expected =
                resp(
                        "SELECT 0",
                        "MULTI",
                        "INCR n",
                        "SET a " + value,
                        "SELECT 1",
                        "SET  " + value + " PXAT 1234",
                        "SELECT 0",
                        "DEL b",
                        "EXEC");

        for (int chunkBytes = 1; chunkBytes <= expected.length() + 50; chunkBytes++) {
            Chunked encoder = new Chunked(chunkBytes);
            encoder.putUnit(effects);
            assertThat(encoder.text()).isEqualTo(expected);
            assertThat(encoder.valueOffsets)
                    .containsExactly(
                            (long) expected.indexOf(value), (long) expected.lastIndexOf(value));
        }
    }

    private static Entry entry(long deadline) {
        return new Entry(
                EntryLayout.diskBacked(
                        Bytes.of("k"), Bytes.EMPTY, deadline, ValueLocation.NO_ADDRESS),
                null,
                ValueSupplier.NONE);
    }

    private static String resp(String... commands) {
        return Stream.of(commands)
                .map(command -> Request.of(command.split(" ")))
                .map(
                        request ->
                                new Bytes(request.data(), request.start(), request.size())
                                        .toString())
                .collect(Collectors.joining());
    }
}
