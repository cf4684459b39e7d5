package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Finds the commands whose names are up to eight letters, by comparing one number. */
final class ShortNameIndex {
    private static final int SLOT_BITS = 9;
    private static final int SLOTS = 1 << SLOT_BITS;
    private static final long LOWER_CASE = 0x2020202020202020L;
    private static final long SPREAD = 0x9E3779B97F4A7C15L;
    private static final VarHandle EIGHT_BYTES =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final long[] names = new long[SLOTS];
    private final @Nullable Command[] commands = new Command[SLOTS];

    /** Sets what a name in lower case finds, if it is such a name. */
    void put(String name, @Nullable Command command) {
        if (name.length() > Long.BYTES) {
            return;
        }
        long packed = 0;
        for (int i = 0; i < name.length(); i++) {
            // Setting a bit lowers only a letter, and would make other bytes alike.
            if (!Character.isLetter(name.charAt(i))) {
                return;
            }
            packed |= (long) name.charAt(i) << (Byte.SIZE * i);
        }
        int slot = slotOf(packed);
        names[slot] = packed;
        commands[slot] = command;
    }

    /** Returns null if the name is not in this index. It may still be that of a command. */
    @Nullable Command find(Request request) {
        int length = request.length(0);
        if (length == 0 || length > Long.BYTES) {
            return null;
        }
        // The eight bytes that end with the name. Its two length lines lie before it.
        long word = (long) EIGHT_BYTES.get(request.data(), request.offset(0) + length - Long.BYTES);
        return commands[slotOf((word | LOWER_CASE) >>> (Byte.SIZE * (Long.BYTES - length)))];
    }

    private int slotOf(long packed) {
        int slot = (int) ((packed * SPREAD) >>> (Long.SIZE - SLOT_BITS));
        while (names[slot] != packed && names[slot] != 0) {
            slot = (slot + 1) & (SLOTS - 1);
        }
        return slot;
    }
}
