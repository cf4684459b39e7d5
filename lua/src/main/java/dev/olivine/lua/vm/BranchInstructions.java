package dev.olivine.lua.vm;

import dev.olivine.lua.value.Values;

/** The instructions that jump. A test jumps when its outcome equals {@code jumpsIf}. */
public final class BranchInstructions {
    private BranchInstructions() {}

    public record Jump() implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            return true;
        }
    }

    public record TestTruth(Operand operand, boolean jumpsIf) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            boolean isNumber = !Double.isNaN(operand.number(frame));
            return (isNumber || Values.isTrue(operand.object(frame))) == jumpsIf;
        }
    }

    public record TestEqual(Operand left, Operand right, boolean jumpsIf) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            double x = left.number(frame);
            double y = right.number(frame);
            if (Double.isNaN(x) && Double.isNaN(y)) {
                return Metamethods.isEqual(frame, left.object(frame), right.object(frame))
                        == jumpsIf;
            }
            return (x == y) == jumpsIf;
        }
    }

    public record TestLess(Operand left, Operand right, boolean jumpsIf) implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            double x = left.number(frame);
            double y = right.number(frame);
            return (x < y || (!(x >= y) && compareInFull(frame))) == jumpsIf;
        }

        private boolean compareInFull(LuaFrame frame) {
            return Metamethods.isLess(frame, left.value(frame), right.value(frame));
        }
    }

    public record TestLessOrEqual(Operand left, Operand right, boolean jumpsIf)
            implements Instruction {
        @Override
        public boolean execute(LuaFrame frame) {
            double x = left.number(frame);
            double y = right.number(frame);
            return (x <= y || (!(x > y) && compareInFull(frame))) == jumpsIf;
        }

        private boolean compareInFull(LuaFrame frame) {
            return Metamethods.isLessOrEqual(frame, left.value(frame), right.value(frame));
        }
    }
}
