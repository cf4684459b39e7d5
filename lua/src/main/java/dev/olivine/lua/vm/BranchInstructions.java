package dev.olivine.lua.vm;

import static dev.olivine.lua.vm.Instruction.jumpIf;

import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Values;

/** The instructions that jump. A test jumps when its outcome equals {@code jumpsIf}. */
public final class BranchInstructions {
    private BranchInstructions() {}

    public record Jump() implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            return JUMP;
        }
    }

    public record TestTruth(Operand operand, boolean jumpsIf) implements Instruction {
        @Override
        public int execute(LuaFrame frame) {
            boolean isNumber = !Double.isNaN(operand.number(frame));
            return jumpIf((isNumber || Values.isTrue(operand.object(frame))) == jumpsIf);
        }
    }

    public record TestEqual(Operand left, Operand right, boolean jumpsIf)
            implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            double x = left.number(frame);
            double y = right.number(frame);
            if (!Double.isNaN(x) || !Double.isNaN(y)) {
                return jumpIf((x == y) == jumpsIf);
            }
            Object first = left.object(frame);
            Object second = right.object(frame);
            return first instanceof LuaTable && second instanceof LuaTable
                    ? NOT_PLAIN
                    : jumpIf(Values.rawEqual(first, second, frame.meter) == jumpsIf);
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return jumpIf(
                    Metamethods.isEqual(frame, left.value(frame), right.value(frame)) == jumpsIf);
        }
    }

    public record TestLess(Operand left, Operand right, boolean jumpsIf)
            implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            double x = left.number(frame);
            double y = right.number(frame);
            return x < y ? jumpIf(jumpsIf) : x >= y ? jumpIf(!jumpsIf) : NOT_PLAIN;
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return jumpIf(
                    Metamethods.isLess(frame, left.value(frame), right.value(frame)) == jumpsIf);
        }
    }

    public record TestLessOrEqual(Operand left, Operand right, boolean jumpsIf)
            implements Instruction.Guarded {
        @Override
        public int execute(LuaFrame frame) {
            double x = left.number(frame);
            double y = right.number(frame);
            return x <= y ? jumpIf(jumpsIf) : x > y ? jumpIf(!jumpsIf) : NOT_PLAIN;
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return jumpIf(
                    Metamethods.isLessOrEqual(frame, left.value(frame), right.value(frame))
                            == jumpsIf);
        }
    }
}
