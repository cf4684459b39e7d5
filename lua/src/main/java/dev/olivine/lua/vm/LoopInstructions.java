package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Values;

import org.jspecify.annotations.Nullable;

/**
 * The instructions of {@code for}. A loop has three hidden registers, and its variables follow.
 * Those of a numeric loop hold the counter, the limit and the step. Those of a generic one hold the
 * iterator function, its state and the previous key.
 */
public final class LoopInstructions {
    public static final int HIDDEN_REGISTERS = 3;

    private LoopInstructions() {}

    /** Checks a numeric loop's values, and sets its counter one step back. */
    public record PrepareCount(int base) implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            double[] numbers = frame.numbers;
            double counter = numbers[base] - numbers[base + 2];
            if (Double.isNaN(counter) || Double.isNaN(numbers[base + 1])) {
                return NOT_PLAIN;
            }
            numbers[base] = counter;
            return NEXT;
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            double first = require(frame, base, "initial value");
            frame.storeNumber(base + 1, require(frame, base + 1, "limit"));
            double step = require(frame, base + 2, "step");
            frame.storeNumber(base + 2, step);
            frame.storeNumber(base, first - step);
            return NEXT;
        }

        private static double require(LuaFrame frame, int register, String what) {
            Double number = Values.toNumber(frame.load(register), frame.meter);
            if (number == null) {
                throw LuaError.operation("'for' " + what + " must be a number");
            }
            return number;
        }
    }

    /** Steps a numeric loop, and jumps if it has another turn. */
    public record CountOn(int base) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            double[] numbers = frame.numbers;
            double step = numbers[base + 2];
            double counter = numbers[base] + step;
            if (step > 0 ? counter <= numbers[base + 1] : counter >= numbers[base + 1]) {
                numbers[base] = counter;
                numbers[base + HIDDEN_REGISTERS] = counter;
                return JUMP;
            }
            return NEXT;
        }
    }

    /**
     * Steps a generic loop, and jumps if it has another turn. Those of {@code pairs} and {@code
     * ipairs} are so common that they run without a frame of their own.
     */
    public record Iterate(Operand generator, int variables) implements Instruction.Guarded {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public int execute(LuaFrame frame) {
            int control = generator.register() + 2;
            if (generator.object(frame) instanceof JavaFunction function
                    && function.body == TableIterators.NEXT_ITEM
                    && frame.object(control - 1) instanceof LuaTable table) {
                double index = frame.numbers[control] + 1;
                Object value = table.getInArray(index);
                if (value != null) {
                    frame.numbers[control] = index;
                    return setVariables(frame, control, value);
                } else if (table.isPlainList() && index == table.length() + 1) {
                    return NEXT;
                }
            }
            return NOT_PLAIN;
        }

        @Override
        @SuppressWarnings("ReferenceEquality")
        public int executeInFull(LuaFrame frame) {
            int base = generator.register();
            if (generator.object(frame) instanceof JavaFunction function
                    && function.body == TableIterators.NEXT
                    && frame.object(base + 1) instanceof LuaTable table) {
                return nextEntry(frame, table, base + 2);
            }
            return Instruction.jumpIf(callGenerator(frame, base));
        }

        private int nextEntry(LuaFrame frame, LuaTable table, int control) {
            double key = frame.numbers[control];
            int at =
                    table.next(
                            table.isSlot(key) ? (int) key : table.positionOf(frame.load(control)));
            if (at == 0) {
                return NEXT;
            } else if (table.isSlot(at)) {
                frame.numbers[control] = at;
            } else {
                frame.store(control, table.keyAt(at));
            }
            return setVariables(frame, control, table.valueAt(at));
        }

        private int setVariables(LuaFrame frame, int control, @Nullable Object value) {
            frame.copy(control + 1, frame, control);
            if (variables > 1) {
                frame.store(control + 2, value);
            }
            for (int variable = 3; variable <= variables; variable++) {
                frame.storeObject(control + variable, null);
            }
            return JUMP;
        }

        private boolean callGenerator(LuaFrame frame, int base) {
            if (generator.object(frame) instanceof JavaFunction function) {
                Calls.generate(function, frame, base, base + HIDDEN_REGISTERS, variables);
                frame.copy(base + 2, frame, base + HIDDEN_REGISTERS);
                return frame.load(base + 2) != null;
            }
            LuaFrame bridge = Calls.enterBridge(frame);
            bridge.copyAdjusted(0, HIDDEN_REGISTERS, frame, base, HIDDEN_REGISTERS);
            bridge.top = HIDDEN_REGISTERS;
            int results = bridge.invoke(1);
            frame.copyAdjusted(base + HIDDEN_REGISTERS, variables, bridge, 0, results);
            frame.copy(base + 2, frame, base + HIDDEN_REGISTERS);
            Calls.leaveBridge(frame);
            return !bridge.isNil(1);
        }
    }
}
