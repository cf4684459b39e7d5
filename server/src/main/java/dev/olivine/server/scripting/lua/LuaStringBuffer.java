package dev.olivine.server.scripting.lua;

import static dev.olivine.server.scripting.lua.LuaCApi.MEMORY;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** A string that a function is building. It is outside Java's heap, and counts as Lua's memory. */
public final class LuaStringBuffer implements AutoCloseable {
    private static final int MIN_BYTES = 64;

    private final Lua lua;
    private long address;
    private long capacity;
    private long length;

    public LuaStringBuffer(Lua lua, long expectedBytes) {
        this.lua = lua;
        resize(Math.max(MIN_BYTES, expectedBytes));
    }

    public long length() {
        return length;
    }

    /** What it holds, until it next grows. */
    public MemorySegment view() {
        return MEMORY.asSlice(address, length);
    }

    public void add(int oneByte) {
        makeRoom(1);
        MEMORY.set(JAVA_BYTE, address + length++, (byte) oneByte);
    }

    public void add(byte[] bytes) {
        makeRoom(bytes.length);
        MemorySegment.copy(bytes, 0, MEMORY, JAVA_BYTE, address + length, bytes.length);
        length += bytes.length;
    }

    public void add(MemorySegment source, long offset, long count) {
        makeRoom(count);
        MemorySegment.copy(source, offset, MEMORY, address + length, count);
        length += count;
    }

    /** Pushes it as a string. */
    public void push() {
        lua.pushBytes(MEMORY, address, length);
    }

    @Override
    public void close() {
        lua.heap.resize(address, capacity, 0);
    }

    private void makeRoom(long more) {
        if (more > capacity - length) {
            resize(Math.max(length + more, capacity + capacity / 2));
        }
    }

    private void resize(long bytes) {
        lua.requireMemory(bytes);
        long moved = lua.heap.resize(address, capacity, bytes);
        if (moved == 0) {
            throw LuaError.outOfMemory();
        }
        address = moved;
        capacity = bytes;
    }
}
