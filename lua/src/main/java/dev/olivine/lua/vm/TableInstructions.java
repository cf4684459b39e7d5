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
        public int execute(LuaFrame frame) {
            frame.storeObject(target, new LuaTable(frame.meter, items, fields));
            return NEXT;
        }
    }

    /** Stores the registers after a new table's as its items, after those that it has. */
    public record AddItems(int table, int before, int count) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            LuaTable list = (LuaTable) Objects.requireNonNull(frame.objects[table]);
            int items = count == LuaFrame.OPEN ? frame.top - table - 1 : count;
            list.reserveItems(before + items);
            for (int item = 1; item <= items; item++) {
                list.set(before + item, frame.load(table + item));
            }
            frame.top = 0;
            return NEXT;
        }
    }

    /** Reads with a key that is a constant string, as in {@code a.b}. */
    public record GetField(int target, Operand table, FieldLookup field)
            implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            return frame.storeIfFound(target, whereLast(table.object(frame), field));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            Object value =
                    table.object(frame) instanceof LuaTable plain ? plain.getField(field) : null;
            return storeOrInherit(frame, target, table, field.name(), value);
        }
    }

    /**
     * Reads the function for {@code a:b()}. In the plain case it is not the object's own, but in
     * the table that its metatable has as {@code __index}.
     */
    public record GetMethod(GetField own, FieldLookup parent, FieldLookup inherited)
            implements Instruction.Guarded {
        public GetMethod(int target, Operand object, LuaString name) {
            this(
                    new GetField(target, object, new FieldLookup(name)),
                    new FieldLookup(Metamethods.INDEX),
                    new FieldLookup(name));
        }

        @Override
        public int execute(LuaFrame frame) {
            Object object = own.table.object(frame);
            if (object instanceof LuaTable table && table.mayHave(inherited.name())) {
                return NOT_PLAIN;
            }
            Object methods = whereLast(Metamethods.metatableOf(frame.lua, object), parent);
            return frame.storeIfFound(own.target, whereLast(methods, inherited));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            Object object = own.table.object(frame);
            Object method = object instanceof LuaTable table ? table.getField(own.field) : null;
            LuaTable metatable = Metamethods.metatableOf(frame.lua, object);
            if (method == null
                    && metatable != null
                    && metatable.getField(parent) instanceof LuaTable methods) {
                method = methods.getField(inherited);
            }
            return storeOrInherit(frame, own.target, own.table, inherited.name(), method);
        }
    }

    public record GetIndexed(int target, Operand table, Operand key)
            implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            return frame.storeIfFound(target, inArray(table.object(frame), key.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            Object name = key.value(frame);
            Object value = table.object(frame) instanceof LuaTable plain ? plain.get(name) : null;
            return storeOrInherit(frame, target, table, name, value);
        }
    }

    /** Reads a field of a global, as in {@code math.floor}, without storing the table between. */
    public record GetGlobalField(GetGlobal global, GetField field) implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            Object library = frame.lua.globals.getWhereLast(global.global());
            return frame.storeIfFound(field.target, whereLast(library, field.field));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            global.executeInFull(frame);
            return field.executeInFull(frame);
        }
    }

    /** Likewise reads an item of a global, as in {@code KEYS[1]}. */
    public record GetGlobalItem(GetGlobal global, GetIndexed item) implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            Object list = frame.lua.globals.getWhereLast(global.global());
            return frame.storeIfFound(item.target, inArray(list, item.key.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            global.executeInFull(frame);
            return item.executeInFull(frame);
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
        public int execute(LuaFrame frame) {
            if (table.object(frame) instanceof LuaTable plain
                    && (plain.metatable() == null || plain.getField(field) != null)) {
                plain.setField(field, value.value(frame));
            } else {
                Metamethods.assign(
                        frame, table.value(frame), field.name(), value.value(frame), table);
            }
            return NEXT;
        }
    }

    record SetIndexed(Operand table, Operand key, Operand value) implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            double index = key.number(frame);
            if (table.object(frame) instanceof LuaTable plain
                    && plain.metatable() == null
                    && plain.isSlot(index)) {
                plain.setInArray((int) index, value.value(frame));
                return NEXT;
            }
            return NOT_PLAIN;
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            if (table.object(frame) instanceof LuaTable plain && plain.metatable() == null) {
                plain.set(key.value(frame), value.value(frame));
            } else {
                Metamethods.assign(
                        frame, table.value(frame), key.value(frame), value.value(frame), table);
            }
            return NEXT;
        }
    }

    /** The operator {@code #}. In Lua 5.1, no table or string has a metamethod for it. */
    public record Length(int target, Operand operand) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            Object value = operand.object(frame);
            if (value instanceof LuaTable table) {
                frame.numbers[target] = table.length();
            } else if (value instanceof LuaString text) {
                frame.numbers[target] = text.length();
            } else {
                throw ErrorMessages.wrongType("get length of", operand.value(frame), operand);
            }
            return NEXT;
        }
    }

    private static @Nullable Object whereLast(@Nullable Object object, FieldLookup field) {
        return object instanceof LuaTable table ? table.getWhereLast(field) : null;
    }

    private static @Nullable Object inArray(@Nullable Object object, double key) {
        return object instanceof LuaTable table ? table.getInArray(key) : null;
    }

    /** Stores what was found for a key or, if that is nil, what any {@code __index} gives. */
    private static int storeOrInherit(
            LuaFrame frame,
            int target,
            Operand table,
            @Nullable Object key,
            @Nullable Object found) {
        boolean isFinal =
                found != null
                        || (table.object(frame) instanceof LuaTable plain
                                && plain.metatable() == null);
        frame.store(
                target, isFinal ? found : Metamethods.index(frame, table.value(frame), key, table));
        return Instruction.NEXT;
    }
}
