package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ValueType;

import java.io.IOException;

/** Takes the value of one key, by one of its methods. Each discards it unless overridden. */
public interface ValueSink {
    ValueSink DISCARD = new ValueSink() {};

    /** The offset of a string that is stored compressed, or as a number. */
    long NO_OFFSET = -1;

    /** Takes a string, and where it lies as it is. */
    default void string(Bytes value, long offset) throws IOException {}

    default ElementSink collection(ValueType type) {
        return (_, _, _, _) -> {};
    }

    default StreamSink stream() {
        return StreamSink.DISCARD;
    }

    /** Comes after the whole value. */
    default void end() throws IOException {}
}
