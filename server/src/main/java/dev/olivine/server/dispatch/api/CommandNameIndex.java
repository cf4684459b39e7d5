package dev.olivine.server.dispatch.api;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.Request;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Finds the commands whose names are up to sixteen letters, by comparing two numbers: the last
 * eight letters and those before them.
 */
final class CommandNameIndex {
    /** The slot that never holds a name. */
    static final int NONE = 0;

    private static final int SLOT_BITS = 10;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final int MAX_LETTERS = 2 * Long.BYTES;

    /** Setting this bit lowers a letter, and makes no other byte a letter. */
    private static final long LOWER_CASE = 0x2020202020202020L;

    private static final long SPREAD = 0x9E3779B97F4A7C15L;
    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    /** Two numbers for each slot. The first is 0 in a free slot. */
    private final long[] names = new long[2 * (SLOTS + 1)];

    private final @Nullable Command[] commands = new Command[SLOTS + 1];

    /** Sets what a name finds, if it is such a name. */
    void put(String name, @Nullable Command command) {
        for (int i = 0; i < name.length(); i++) {
            if (i == MAX_LETTERS || !Character.isLetter(name.charAt(i))) {
                return;
            }
        }
        Request request = Request.of(List.of(name.getBytes(ISO_8859_1)));
        int slot = slotOf(tail(request), head(request));
        names[2 * slot] = tail(request);
        names[2 * slot + 1] = head(request);
        commands[slot] = command;
    }

    /** Returns the slot for a request's name, or {@link #NONE}. */
    int slotOf(Request request) {
        int length = request.length(0);
        return length == 0 || length > MAX_LETTERS ? NONE : slotOf(tail(request), head(request));
    }

    /** Returns null if the name is not in this index. It may still be that of a command. */
    @Nullable Command at(int slot) {
        return commands[slot];
    }

    private static long tail(Request request) {
        int length = request.length(0);
        return letters(request.data(), request.offset(0) + length, Math.min(length, Long.BYTES));
    }

    private static long head(Request request) {
        int length = request.length(0) - Long.BYTES;
        return length <= 0 ? 0 : letters(request.data(), request.offset(0) + length, length);
    }

    /** Reads the letters before an offset. Two length lines precede a name, so eight bytes do. */
    private static long letters(byte[] data, int end, int count) {
        long word = (long) EIGHT_BYTES.get(data, end - Long.BYTES);
        return (word | LOWER_CASE) >>> (Byte.SIZE * (Long.BYTES - count));
    }

    private int slotOf(long tail, long head) {
        int slot = 1 + (int) (((tail + head) * SPREAD) >>> (Long.SIZE - SLOT_BITS));
        while ((names[2 * slot] != tail || names[2 * slot + 1] != head) && names[2 * slot] != 0) {
            slot = slot % SLOTS + 1;
        }
        return slot;
    }
}
