package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Numerals;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** The operator {@code ..}, for a whole chain such as {@code a .. b .. c} at once. */
@SuppressWarnings("ArrayRecordComponent")
public record Concatenation(int target, Operand[] parts) implements Instruction {
    private static final LuaString EVENT = LuaString.of("__concat");

    /** Works from the right. Each run of strings and numbers is joined with one copy. */
    @Override
    public boolean execute(LuaFrame frame) {
        int end = parts.length - 1;
        Object joined = parts[end].value(frame);
        while (end > 0) {
            int first = end;
            while (first > 0 && isText(joined) && isText(parts[first - 1].value(frame))) {
                first--;
            }
            joined =
                    first < end ? join(frame, first, end, joined) : callHandler(frame, end, joined);
            end = Math.min(first, end - 1);
        }
        frame.store(target, joined);
        return false;
    }

    private LuaString join(LuaFrame frame, int first, int end, @Nullable Object last) {
        byte[][] pieces = new byte[end - first + 1][];
        long length = 0;
        for (int i = 0; i < pieces.length; i++) {
            pieces[i] = bytesOf(first + i < end ? parts[first + i].value(frame) : last);
            length += pieces[i].length;
        }
        LuaString joined = LuaString.allocate(frame.meter, length);
        int offset = 0;
        for (byte[] piece : pieces) {
            System.arraycopy(piece, 0, joined.bytes(), offset, piece.length);
            offset += piece.length;
        }
        return joined;
    }

    private @Nullable Object callHandler(LuaFrame frame, int end, @Nullable Object right) {
        Object left = parts[end - 1].value(frame);
        Object handler = Metamethods.findEither(frame.lua, left, right, EVENT);
        if (handler == null) {
            throw isText(left)
                    ? ErrorMessages.wrongType("concatenate", right, parts[end])
                    : ErrorMessages.wrongType("concatenate", left, parts[end - 1]);
        }
        return Metamethods.call(frame, handler, left, right);
    }

    private static boolean isText(@Nullable Object value) {
        return value instanceof LuaString || value instanceof Double;
    }

    private static byte[] bytesOf(@Nullable Object value) {
        return value instanceof LuaString text
                ? text.bytes()
                : Numerals.format((Double) Objects.requireNonNull(value));
    }
}
