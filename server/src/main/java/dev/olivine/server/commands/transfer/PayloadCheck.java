package dev.olivine.server.commands.transfer;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.persistence.rdb.ElementSink;
import dev.olivine.persistence.rdb.ModuleReader;
import dev.olivine.persistence.rdb.StreamSink;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.CollectionLimits;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.ArraySizes;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** Reads a DUMP payload once without storing it, to validate and size it before any key changes. */
final class PayloadCheck implements ValueSink {
    /**
     * Upper bounds on each element's overhead beyond its payload bytes: on the heap, and
     * re-encoded.
     */
    private static final int HEAP_BYTES_PER_ELEMENT = 80;

    private static final int ENCODED_BYTES_PER_ELEMENT = 24;

    private final ModuleTypes moduleTypes;
    private @Nullable Bytes string;
    private @Nullable ValueType collection;
    private long elements;
    private long unpackedBytes;
    private long moduleBytes;

    /** What the long elements count for beyond their length. */
    private long surplusBytes;

    private PayloadCheck(long payloadBytes, ModuleTypes moduleTypes) {
        this.moduleTypes = moduleTypes;
        unpackedBytes = payloadBytes;
    }

    static PayloadCheck of(DumpPayload payload, int payloadBytes, Call call) {
        PayloadCheck check = new PayloadCheck(payloadBytes, call.db().moduleTypes());
        try {
            payload.readValue(
                    check,
                    bytes -> {
                        call.memory().spend(bytes);
                        check.unpackedBytes += bytes;
                    });
        } catch (UnreadableException e) {
            throw CommandException.error(
                    "Bad data format at offset %d: %s".formatted(e.offset(), e.reason()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (check.collection != null && check.elements == 0) {
            throw CommandException.error("Bad data format at offset 1: the collection is empty");
        } else if (check.collection != null) {
            long slabBytes = CollectionLimits.slabBytesFor(check.elements, check.unpackedBytes);
            call.db().collectionLimits().require(check.collection, check.elements, slabBytes);
        }
        return check;
    }

    /** Returns the value if it is a string, and otherwise null. */
    @Nullable Bytes string() {
        return string;
    }

    @Override
    public void string(Bytes value, long offset) {
        string = value;
    }

    @Override
    public ElementSink collection(ValueType type) {
        collection = type;
        return (name, value, _, _) -> {
            elements++;
            noteArray((long) name.length() + value.length());
        };
    }

    @Override
    public StreamSink stream() {
        return new StreamSink() {
            @Override
            public void entry(StreamId id, List<Bytes> fields) {
                noteArray(fields.stream().mapToLong(Bytes::length).sum());
            }
        };
    }

    @Override
    public void module(ModuleReader value) throws IOException {
        moduleBytes = value.read(moduleTypes).heapBytes();
    }

    long heapBytes() {
        return Math.max(unpackedBytes, moduleBytes)
                + surplusBytes
                + elements * HEAP_BYTES_PER_ELEMENT;
    }

    long encodedBytes() {
        return unpackedBytes + elements * ENCODED_BYTES_PER_ELEMENT;
    }

    private void noteArray(long length) {
        surplusBytes +=
                Math.max(
                        ArraySizes.heapBytes(length + HEAP_BYTES_PER_ELEMENT)
                                - length
                                - 2 * HEAP_BYTES_PER_ELEMENT,
                        0);
    }
}
