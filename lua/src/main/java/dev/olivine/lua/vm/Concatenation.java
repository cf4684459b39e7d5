package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Numerals;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** The operator {@code ..}, for a whole chain such as {@code a .. b .. c} at once. */
@SuppressWarnings("ArrayRecordComponent")
public record Concatenation(int target, Operand[] parts) implements Instruction.Guarded {
    private static final LuaString EVENT = LuaString.of("__concat");

    @Override
    public int execute(LuaFrame frame) {
        long length = 0;
        for (Operand part : parts) {
            if (!(part.object(frame) instanceof LuaString text)) {
                return NOT_PLAIN;
            }
            length += text.length();
        }
        LuaString joined = LuaString.allocate(frame.meter, length);
        int offset = 0;
        for (Operand part : parts) {
            byte[] piece = ((LuaString) Objects.requireNonNull(part.object(frame))).bytes();
            System.arraycopy(piece, 0, joined.bytes(), offset, piece.length);
            offset += piece.length;
        }
        frame.storeObject(target, joined);
        return NEXT;
    }

    @Override
    public int executeInFull(LuaFrame frame) {
        byte[][] pieces = new byte[parts.length][];
        for (int i = 0; i < parts.length; i++) {
            double number = parts[i].number(frame);
            byte[] piece =
                    Double.isNaN(number)
                            ? bytesOf(parts[i].object(frame))
                            : Numerals.format(number);
            if (piece == null) {
                frame.store(target, joinInPairs(frame));
                return NEXT;
            }
            pieces[i] = piece;
        }
        frame.storeObject(target, join(frame, pieces));
        return NEXT;
    }

    /** Works from the right, with metamethods. */
    private @Nullable Object joinInPairs(LuaFrame frame) {
        Object right = parts[parts.length - 1].value(frame);
        for (int i = parts.length - 2; i >= 0; i--) {
            Object left = parts[i].value(frame);
            byte[] first = bytesOf(left);
            byte[] second = bytesOf(right);
            if (first != null && second != null) {
                right = join(frame, first, second);
                continue;
            }
            Object handler = Metamethods.findEither(frame.lua, left, right, EVENT);
            if (handler == null) {
                throw first == null
                        ? ErrorMessages.wrongType("concatenate", left, parts[i])
                        : ErrorMessages.wrongType("concatenate", right, parts[i + 1]);
            }
            right = Metamethods.call(frame, handler, left, right);
        }
        return right;
    }

    private static LuaString join(LuaFrame frame, byte[]... pieces) {
        long length = 0;
        for (byte[] piece : pieces) {
            length += piece.length;
        }
        LuaString joined = LuaString.allocate(frame.meter, length);
        int offset = 0;
        for (byte[] piece : pieces) {
            System.arraycopy(piece, 0, joined.bytes(), offset, piece.length);
            offset += piece.length;
        }
        return joined;
    }

    /** Returns null for what is neither a string nor a number. */
    private static byte @Nullable [] bytesOf(@Nullable Object value) {
        if (value instanceof Double number) {
            return Numerals.format(number);
        }
        return value instanceof LuaString text ? text.bytes() : null;
    }
}
