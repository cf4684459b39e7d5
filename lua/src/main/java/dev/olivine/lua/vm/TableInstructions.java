package dev.olivine.lua.vm;

import dev.olivine.lua.value.FieldLookup;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.VariableInstructions.GetGlobal;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/** The instructions that make, read and write tables. */
public final class TableInstructions {
    private TableInstructions() {}

    public record NewTable(int target, int items, int fields) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            frame.storeObject(target, new LuaTable(frame.meter, items, fields));
            return false;
        }
    }

    /** Stores the registers after a new table's as its items, after those that it has. */
    public record AddItems(int table, int before, int count) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            LuaTable list = (LuaTable) Objects.requireNonNull(frame.objects[table]);
            int items = count == LuaFrame.OPEN ? frame.top - table - 1 : count;
            list.reserveItems(before + items);
            for (int item = 1; item <= items; item++) {
                list.set(before + item, frame.load(table + item));
            }
            frame.top = 0;
            return false;
        }
    }

    /** Reads with a key that is a constant string, as in {@code a.b}. */
    public record GetField(int target, Operand table, FieldLookup field) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            Object object = table.object(frame);
            if (object instanceof LuaTable plain) {
                Object value = plain.getField(field);
                if (value != null || plain.metatable() == null) {
                    frame.store(target, value);
                    return false;
                }
            }
            return getInherited(frame, object);
        }

        /** Most often this is a method, of a string or of an object whose class is a table. */
        private boolean getInherited(LuaFrame frame, @Nullable Object object) {
            LuaTable metatable = Metamethods.metatableOf(frame.lua, object);
            Object parent = metatable == null ? null : metatable.getField(frame.lua.indexEvent);
            Object value = parent instanceof LuaTable methods ? methods.getField(field) : null;
            if (value == null) {
                return getInFull(frame, target, table, field.name());
            }
            frame.store(target, value);
            return false;
        }
    }

    /** Reads a field of a global, as in {@code math.floor}, without storing the table between. */
    public record GetGlobalField(GetGlobal global, GetField field) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            Object library = frame.lua.globals.getField(global.global());
            Object value = library instanceof LuaTable table ? table.getField(field.field) : null;
            if (value == null) {
                return global.execute(frame) || field.execute(frame);
            }
            frame.store(field.target, value);
            return false;
        }
    }

    public record GetIndexed(int target, Operand table, Operand key) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            if (table.object(frame) instanceof LuaTable plain) {
                double number = key.number(frame);
                int index = (int) number;
                Object value = index == number ? plain.get(index) : plain.get(key.value(frame));
                if (value != null || plain.metatable() == null) {
                    frame.store(target, value);
                    return false;
                }
            }
            return getInFull(frame, target, table, key.value(frame));
        }
    }

    /** Returns the instruction for {@code table[key] = value}. */
    public static Instruction assignment(Operand table, Operand key, Operand value) {
        return key.constant() instanceof LuaString name
                ? new SetField(table, new FieldLookup(name), value)
                : new SetIndexed(table, key, value);
    }

    record SetField(Operand table, FieldLookup field, Operand value) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            if (table.object(frame) instanceof LuaTable plain
                    && (plain.metatable() == null || plain.getField(field) != null)) {
                plain.setField(field, value.value(frame));
            } else {
                Metamethods.assign(
                        frame, table.value(frame), field.name(), value.value(frame), table);
            }
            return false;
        }
    }

    record SetIndexed(Operand table, Operand key, Operand value) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            if (table.object(frame) instanceof LuaTable plain && plain.metatable() == null) {
                double number = key.number(frame);
                int index = (int) number;
                if (index == number) {
                    plain.set(index, value.value(frame));
                } else {
                    plain.set(key.value(frame), value.value(frame));
                }
            } else {
                setInFull(frame);
            }
            return false;
        }

        private void setInFull(LuaFrame frame) {
            Metamethods.assign(
                    frame, table.value(frame), key.value(frame), value.value(frame), table);
        }
    }

    /** The operator {@code #}. In Lua 5.1, no table or string has a metamethod for it. */
    public record Length(int target, Operand operand) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            Object value = operand.object(frame);
            if (value instanceof LuaTable table) {
                frame.numbers[target] = table.length();
            } else if (value instanceof LuaString text) {
                frame.numbers[target] = text.length();
            } else {
                throw ErrorMessages.wrongType("get length of", operand.value(frame), operand);
            }
            return false;
        }
    }

    private static boolean getInFull(
            LuaFrame frame, int target, Operand table, @Nullable Object key) {
        frame.store(target, Metamethods.index(frame, table.value(frame), key, table));
        return false;
    }
}
