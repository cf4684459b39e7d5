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
        public boolean execute(LuaFrame frame) {
            source.copyTo(frame, target);
            return false;
        }
    }

    public record GetGlobal(int target, FieldLookup global) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            LuaTable globals = frame.lua.globals;
            Object value = globals.getField(global);
            frame.store(
                    target,
                    value != null ? value : Metamethods.index(frame, globals, global.name()));
            return false;
        }
    }

    public record SetGlobal(LuaString name, Operand value) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            Metamethods.assign(frame, frame.lua.globals, name, value.value(frame), null);
            return false;
        }
    }

    /** Reads a captured variable that never changes. */
    public record GetUpvalue(int target, int upvalue) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            frame.store(target, frame.closure().upvalues[upvalue]);
            return false;
        }
    }

    /** Moves a new local variable from its register into a {@link Cell}, and leaves that there. */
    public record NewCell(int register) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            frame.meter.charge(Cell.BYTES);
            frame.storeObject(register, new Cell(frame.load(register)));
            return false;
        }
    }

    /** Reads a variable in a cell. Its {@code place} is a register, or ~n for upvalue n. */
    public record GetCell(int target, int place) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            frame.store(target, cell(frame, place).value);
            return false;
        }
    }

    public record SetCell(int place, Operand value) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            cell(frame, place).value = value.value(frame);
            return false;
        }
    }

    /** Makes a function. It is stored before it captures, so that it can capture itself. */
    @SuppressWarnings("ArrayRecordComponent")
    public record NewClosure(int target, Prototype prototype, int[] places) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            Closure closure = new Closure(frame.meter, prototype, places.length);
            frame.storeObject(target, closure);
            for (int i = 0; i < places.length; i++) {
                closure.upvalues[i] = read(frame, places[i]);
            }
            return false;
        }
    }

    private static Cell cell(LuaFrame frame, int place) {
        return (Cell) Objects.requireNonNull(read(frame, place));
    }

    private static @Nullable Object read(LuaFrame frame, int place) {
        return place >= 0 ? frame.load(place) : frame.closure().upvalues[~place];
    }
}
