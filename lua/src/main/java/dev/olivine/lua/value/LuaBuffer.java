package dev.olivine.lua.value;

import java.util.Arrays;

/** A string that is being built. Until it is closed, it counts as the script's memory. */
public final class LuaBuffer implements AutoCloseable {
    private static final int MIN_BYTES = 64;

    private final Meter meter;
    private byte[] bytes;
    private int length;

    public LuaBuffer(Meter meter, int expectedBytes) {
        int capacity = Math.max(MIN_BYTES, expectedBytes);
        meter.hold(capacity);
        this.meter = meter;
        this.bytes = new byte[capacity];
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

    public LuaString build() {
        return LuaString.copyOf(meter, bytes, 0, length);
    }

    @Override
    public void close() {
        meter.release(bytes.length);
    }

    private void makeRoom(int more) {
        if (more > bytes.length - length) {
            grow((long) length + more);
        }
    }

    private void grow(long needed) {
        if (needed > LuaString.MAX_BYTES) {
            throw LuaError.outOfMemory();
        }
        int capacity = Math.clamp(bytes.length * 3L / 2, (int) needed, LuaString.MAX_BYTES);
        meter.hold(capacity);
        meter.release(bytes.length);
        bytes = Arrays.copyOf(bytes, capacity);
    }
}
