package dev.olivine.server.commands.transfer;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.persistence.rdb.DumpPayload;
import dev.olivine.persistence.rdb.ElementSink;
import dev.olivine.persistence.rdb.ValueSink;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueType;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A first reading of a payload, which finds any fault and sizes the value before a key changes. */
final class PayloadCheck implements ValueSink {
    /**
     * At most what an element takes beyond its bytes in the payload: in the heap, and encoded
     * plainly.
     */
    private static final int HEAP_BYTES_PER_ELEMENT = 80;

    private static final int ENCODED_BYTES_PER_ELEMENT = 24;

    private @Nullable Bytes string;
    private boolean needsElements;
    private long elements;
    private long unpackedBytes;

    private PayloadCheck(long payloadBytes) {
        unpackedBytes = payloadBytes;
    }

    static PayloadCheck of(DumpPayload payload, int payloadBytes, Call call) {
        PayloadCheck preview = new PayloadCheck(payloadBytes);
        try {
            payload.readValue(
                    preview,
                    bytes -> {
                        call.spend(bytes);
                        preview.unpackedBytes += bytes;
                    });
        } catch (UnreadableException e) {
            throw CommandException.error(
                    "Bad data format at offset %d: %s".formatted(e.offset(), e.reason()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        if (preview.needsElements && preview.elements == 0) {
            throw CommandException.error("Bad data format at offset 1: the collection is empty");
        }
        return preview;
    }

    /** The value, if it is a string. */
    @Nullable Bytes string() {
        return string;
    }

    @Override
    public void string(Bytes value, long offset) {
        string = value;
    }

    @Override
    public ElementSink collection(ValueType type) {
        needsElements = true;
        return (_, _, _, _) -> elements++;
    }

    long heapBytes() {
        return unpackedBytes + elements * HEAP_BYTES_PER_ELEMENT;
    }

    long encodedBytes() {
        return unpackedBytes + elements * ENCODED_BYTES_PER_ELEMENT;
    }
}
