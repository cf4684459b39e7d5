package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaType;

import org.jspecify.annotations.Nullable;

/** Words errors as Lua 5.1 does, with the position and the names that the frames reveal. */
final class ErrorMessages {
    private ErrorMessages() {}

    /** Returns an error such as "attempt to index local 'x' (a nil value)". */
    static LuaError wrongType(String action, @Nullable Object value, @Nullable Operand source) {
        String type = "a " + LuaType.of(value) + " value";
        String what =
                source == null || source.role() == null
                        ? type
                        : source.role() + " '" + source.shownName() + "' (" + type + ")";
        return LuaError.operation("attempt to " + action + " " + what);
    }

    /** Returns the value that a script gets for an error that was thrown in a frame. */
    static @Nullable Object valueOf(Throwable thrown, LuaFrame frame) {
        if (!(thrown instanceof LuaError error)) {
            return LuaString.message(frame.meter, JavaStack.OVERFLOW);
        }
        int level = frame.closure != null || frame.isBridge ? 0 : 1;
        String text =
                switch (error.origin()) {
                    case VALUE -> null;
                    case MESSAGE -> error.getMessage();
                    case OPERATION -> position(frame, 0) + error.getMessage();
                    case FUNCTION -> position(frame, level) + error.getMessage();
                    case ARGUMENT -> position(frame, level) + badArgument(error, frame);
                };
        return text == null ? error.value() : LuaString.message(frame.meter, text);
    }

    /** Returns "script:3: " for the function so many levels out from a frame, if that is Lua. */
    static String position(LuaFrame innermost, int level) {
        long remaining = level;
        for (LuaFrame frame = innermost; frame != null && remaining >= 0; frame = frame.caller()) {
            if (frame.isBridge) {
                continue;
            } else if (remaining == 0 && frame.closure != null) {
                return frame.closure.prototype.chunk().shortName() + ":" + line(frame) + ": ";
            }
            remaining -= 1L + frame.tailCalls;
        }
        return "";
    }

    static Lua.@Nullable SourceLine innermostLine(LuaFrame innermost) {
        for (LuaFrame frame = innermost; frame != null; frame = frame.caller()) {
            if (frame.closure != null) {
                return new Lua.SourceLine(frame.closure.prototype.chunk().name(), line(frame));
            }
        }
        return null;
    }

    private static int line(LuaFrame frame) {
        return frame.closure().prototype.lines()[Math.max(0, frame.pc - 1)];
    }

    private static String badArgument(LuaError error, LuaFrame frame) {
        Operand function = calledAs(frame);
        String name = function == null ? "?" : function.shownName();
        int index = error.argumentIndex();
        if (function != null && Operand.METHOD.equals(function.role()) && --index == 0) {
            return "calling '" + name + "' on bad self (" + error.getMessage() + ")";
        }
        return "bad argument #" + index + " to '" + name + "' (" + error.getMessage() + ")";
    }

    /** Returns how a frame's function was named where Lua called it. */
    private static @Nullable Operand calledAs(LuaFrame frame) {
        LuaFrame caller = frame.caller();
        caller = caller != null && caller.isBridge ? caller.caller() : caller;
        if (caller == null || caller.closure == null) {
            return null;
        }
        return switch (caller.closure.prototype.code()[caller.pc - 1]) {
            case CallInstructions.CallFunction call -> call.function();
            case CallInstructions.TailCall call -> call.function();
            case LoopInstructions.Iterate loop -> loop.generator();
            default -> null;
        };
    }
}
