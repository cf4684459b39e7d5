package dev.olivine.persistence.rdb;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.ValueType;

import java.io.IOException;

/** Takes the value of one key, by one of its methods. Each discards it unless overridden. */
public interface ValueSink {
    ValueSink DISCARD =
            new ValueSink() {
                @Override
                public boolean takesPieces() {
                    return true;
                }
            };

    /** The offset of a string that is stored compressed, or as a number. */
    long NO_OFFSET = -1;

    /** Returns a sink that discards a value, but refuses one whose type is not among these. */
    static ValueSink requiring(ModuleTypes types) {
        return new ValueSink() {
            @Override
            public boolean takesPieces() {
                return true;
            }

            @Override
            public void module(ModuleReader value) throws IOException {
                value.requireType(types);
                value.skip();
            }
        };
    }

    /** Takes a string, and the offset of its bytes in the file. */
    default void string(Bytes value, long offset) throws IOException {}

    /**
     * Returns whether {@link #string} may get only the start of a long string, and {@link #piece}
     * the rest. A string that fills most of the heap could not be held twice.
     */
    default boolean takesPieces() {
        return false;
    }

    /** Takes the next bytes of a string, and their index in it. */
    default void piece(int index, Bytes bytes) {}

    default ElementSink collection(ValueType type) {
        return (_, _, _, _) -> {};
    }

    default StreamSink stream() {
        return StreamSink.DISCARD;
    }

    /** Takes the value of a module type. It must read or skip it. */
    default void module(ModuleReader value) throws IOException {
        value.skip();
    }

    /** Is called after the whole value. */
    default void end() throws IOException {}
}
