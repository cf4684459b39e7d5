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
    public record PrepareCount(int base) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            double first = require(frame, base, "initial value");
            frame.storeNumber(base + 1, require(frame, base + 1, "limit"));
            double step = require(frame, base + 2, "step");
            frame.storeNumber(base + 2, step);
            frame.storeNumber(base, first - step);
            return false;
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
        public boolean execute(LuaFrame frame) {
            double[] numbers = frame.numbers;
            double step = numbers[base + 2];
            double counter = numbers[base] + step;
            if (step > 0 ? counter <= numbers[base + 1] : counter >= numbers[base + 1]) {
                numbers[base] = counter;
                numbers[base + HIDDEN_REGISTERS] = counter;
                return true;
            }
            return false;
        }
    }

    /** Steps a generic loop, and jumps if it has another turn. */
    public record Iterate(Operand generator, int variables) implements Instruction {
        @Override
        @SuppressWarnings("ReferenceEquality")
        public boolean execute(LuaFrame frame) {
            int base = generator.register();
            if (generator.object(frame) instanceof JavaFunction function
                    && frame.load(base + 1) instanceof LuaTable table) {
                // These two are so common that they run without a frame of their own.
                if (function.body == TableIterators.NEXT) {
                    return nextEntry(frame, table, base + 2);
                } else if (function.body == TableIterators.NEXT_ITEM
                        && !Double.isNaN(frame.numbers[base + 2])) {
                    return nextItem(frame, table, base + 2);
                }
            }
            return callGenerator(frame, base);
        }

        private boolean nextItem(LuaFrame frame, LuaTable table, int control) {
            int index = (int) frame.numbers[control] + 1;
            Object value = table.get(index);
            frame.numbers[control] = index;
            return value != null && setVariables(frame, control, value);
        }

        private boolean nextEntry(LuaFrame frame, LuaTable table, int control) {
            double key = frame.numbers[control];
            int at =
                    table.next(
                            table.isSlot(key) ? (int) key : table.positionOf(frame.load(control)));
            if (at == 0) {
                return false;
            } else if (table.isSlot(at)) {
                frame.numbers[control] = at;
            } else {
                frame.store(control, table.keyAt(at));
            }
            return setVariables(frame, control, table.valueAt(at));
        }

        private boolean setVariables(LuaFrame frame, int control, @Nullable Object value) {
            frame.copy(control + 1, frame, control);
            if (variables > 1) {
                frame.store(control + 2, value);
            }
            for (int variable = 3; variable <= variables; variable++) {
                frame.storeObject(control + variable, null);
            }
            return true;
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
