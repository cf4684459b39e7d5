package dev.olivine.lua.vm;

import dev.olivine.lua.value.FieldLookup;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** The instructions that read and write variables. Each {@code target} is a register. */
public final class VariableInstructions {
    private VariableInstructions() {}

    public record Move(int target, Operand source) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            source.copy(frame, frame, target);
            return NEXT;
        }
    }

    public record GetGlobal(int target, FieldLookup global) implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            return frame.storeIfFound(target, frame.lua.globals.getWhereLast(global));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            LuaTable globals = frame.lua.globals;
            Object value = globals.getField(global);
            frame.store(
                    target,
                    value != null ? value : Metamethods.index(frame, globals, global.name()));
            return NEXT;
        }
    }

    public record SetGlobal(LuaString name, Operand value) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            Metamethods.assign(frame, frame.lua.globals, name, value.value(frame), null);
            return NEXT;
        }
    }

    /** Reads a captured variable that never changes. */
    public record GetUpvalue(int target, int upvalue) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            frame.store(target, frame.closure().upvalues[upvalue]);
            return NEXT;
        }
    }

    /** Moves a new local variable from its register into a {@link Cell}, and leaves that there. */
    public record NewCell(int register) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            frame.meter.charge(Cell.BYTES);
            frame.storeObject(register, new Cell(frame.load(register)));
            return NEXT;
        }
    }

    /** Reads a variable in a cell. Its {@code place} is a register, or ~n for upvalue n. */
    public record GetCell(int target, int place) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            frame.store(target, cell(frame, place).value);
            return NEXT;
        }
    }

    public record SetCell(int place, Operand value) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            cell(frame, place).value = value.value(frame);
            return NEXT;
        }
    }

    /** Makes a function. It is stored before it captures, so that it can capture itself. */
    @SuppressWarnings("ArrayRecordComponent")
    public record NewClosure(int target, Prototype prototype, int[] places) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            Closure closure = new Closure(frame.meter, prototype, places.length);
            frame.storeObject(target, closure);
            for (int i = 0; i < places.length; i++) {
                closure.upvalues[i] = read(frame, places[i]);
            }
            return NEXT;
        }
    }

    private static Cell cell(LuaFrame frame, int place) {
        return (Cell) Objects.requireNonNull(read(frame, place));
    }

    private static @Nullable Object read(LuaFrame frame, int place) {
        return place >= 0 ? frame.load(place) : frame.closure().upvalues[~place];
    }
}
