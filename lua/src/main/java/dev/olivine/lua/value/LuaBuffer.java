package dev.olivine.lua.value;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A string that is being built. Until it is closed, it counts as the script's memory. */
public final class LuaBuffer implements AutoCloseable {
    private static final int MIN_BYTES = 64;
    private static final VarHandle WORDS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** An array that one buffer of an interpreter at a time starts with. */
    static final class SharedArray {
        private final byte[] bytes = new byte[4096];
        private boolean isTaken;
    }

    private final Meter meter;
    private byte[] bytes;
    private int length;

    public LuaBuffer(Meter meter, int expectedBytes) {
        this.meter = meter;
        SharedArray shared = meter.sharedArray;
        if (!shared.isTaken && expectedBytes <= shared.bytes.length) {
            shared.isTaken = true;
            bytes = shared.bytes;
        } else {
            int capacity = Math.max(MIN_BYTES, expectedBytes);
            meter.hold(capacity);
            bytes = new byte[capacity];
        }
    }

    public int length() {
        return length;
    }

    public void add(int oneByte) {
        makeRoom(1);
        bytes[length++] = (byte) oneByte;
    }

    public void add(LuaString text) {
        add(text.bytes(), 0, text.length());
    }

    public void add(byte[] source, int from, int to) {
        makeRoom(to - from);
        System.arraycopy(source, from, bytes, length, to - from);
        length += to - from;
    }

    /** Adds up to eight bytes of a word, from its lowest on. */
    public void addPacked(long word, int count) {
        makeRoom(Long.BYTES);
        WORDS.set(bytes, length, word);
        length += count;
    }

    /** Grows at once for so many more bytes, instead of step by step as they are added. */
    public void makeRoom(int more) {
        if (more > bytes.length - length) {
            grow((long) length + more);
        }
    }

    /**
     * Returns the buffer's own array, with room for so many more bytes. A caller that writes there
     * must then {@link #setLength}.
     */
    public byte[] arrayWithRoom(int more) {
        makeRoom(more);
        return bytes;
    }

    public void setLength(int length) {
        this.length = length;
    }

    public LuaString build() {
        return LuaString.copyOf(meter, bytes, 0, length);
    }

    @Override
    public void close() {
        releaseArray();
    }

    @SuppressWarnings("ReferenceEquality")
    private void releaseArray() {
        if (bytes == meter.sharedArray.bytes) {
            meter.sharedArray.isTaken = false;
        } else {
            meter.release(bytes.length);
        }
    }

    private void grow(long needed) {
        if (needed > LuaString.MAX_BYTES) {
            throw LuaError.outOfMemory();
        }
        int capacity = Math.clamp(bytes.length * 3L / 2, (int) needed, LuaString.MAX_BYTES);
        meter.hold(capacity);
        releaseArray();
        bytes = Arrays.copyOf(bytes, capacity);
    }
}
