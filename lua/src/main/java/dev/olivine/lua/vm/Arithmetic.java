package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Values;

/**
 * The arithmetic instructions. Each computes with its operands as if they were numbers. One that is
 * not reads as NaN, and only then are coercion and metamethods considered.
 */
public final class Arithmetic {
    private static final LuaString ADD = LuaString.of("__add");
    private static final LuaString SUBTRACT = LuaString.of("__sub");
    private static final LuaString MULTIPLY = LuaString.of("__mul");
    private static final LuaString DIVIDE = LuaString.of("__div");
    private static final LuaString MODULO = LuaString.of("__mod");
    private static final LuaString POWER = LuaString.of("__pow");
    private static final LuaString NEGATE = LuaString.of("__unm");

    private Arithmetic() {}

    /** An instruction that puts a function of two numbers into a register. */
    public interface Calculation extends Instruction.Guarded {
        int target();

        Operand left();

        Operand right();

        double apply(double x, double y);
    }

    public record Add(int target, Operand left, Operand right) implements Calculation {
        @Override
        public int execute(LuaFrame frame) {
            return store(frame, target, apply(left.number(frame), right.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return calculateInFull(frame, this, ADD);
        }

        @Override
        public double apply(double x, double y) {
            return x + y;
        }
    }

    public record Subtract(int target, Operand left, Operand right) implements Calculation {
        @Override
        public int execute(LuaFrame frame) {
            return store(frame, target, apply(left.number(frame), right.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return calculateInFull(frame, this, SUBTRACT);
        }

        @Override
        public double apply(double x, double y) {
            return x - y;
        }
    }

    public record Multiply(int target, Operand left, Operand right) implements Calculation {
        @Override
        public int execute(LuaFrame frame) {
            return store(frame, target, apply(left.number(frame), right.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return calculateInFull(frame, this, MULTIPLY);
        }

        @Override
        public double apply(double x, double y) {
            return x * y;
        }
    }

    public record Divide(int target, Operand left, Operand right) implements Calculation {
        @Override
        public int execute(LuaFrame frame) {
            return store(frame, target, apply(left.number(frame), right.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return calculateInFull(frame, this, DIVIDE);
        }

        @Override
        public double apply(double x, double y) {
            return x / y;
        }
    }

    public record Modulo(int target, Operand left, Operand right) implements Calculation {
        @Override
        public int execute(LuaFrame frame) {
            return store(frame, target, apply(left.number(frame), right.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return calculateInFull(frame, this, MODULO);
        }

        @Override
        public double apply(double x, double y) {
            return x - Math.floor(x / y) * y;
        }
    }

    /** Both operands are the one value, which is also what its metamethod gets. */
    public record Negate(int target, Operand left, Operand right) implements Calculation {
        @Override
        public int execute(LuaFrame frame) {
            return store(frame, target, apply(left.number(frame), right.number(frame)));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return calculateInFull(frame, this, NEGATE);
        }

        @Override
        public double apply(double x, double y) {
            return -x;
        }
    }

    /** It checks its operands first, because NaN does not always spread: NaN ^ 0 is 1. */
    public record Power(int target, Operand left, Operand right) implements Calculation {
        @Override
        public int execute(LuaFrame frame) {
            double x = left.number(frame);
            double y = right.number(frame);
            return store(frame, target, Double.isNaN(x + y) ? Double.NaN : apply(x, y));
        }

        @Override
        public int executeInFull(LuaFrame frame) {
            return calculateInFull(frame, this, POWER);
        }

        @Override
        public double apply(double x, double y) {
            return power(x, y);
        }
    }

    /** As C's {@code pow}, which unlike Java's gives 1 for any power of 1. */
    public static double power(double base, double exponent) {
        boolean isOne = base == 1 || (base == -1 && Double.isInfinite(exponent));
        return isOne ? 1 : Math.pow(base, exponent);
    }

    private static int store(LuaFrame frame, int target, double result) {
        if (Double.isNaN(result)) {
            return Instruction.NOT_PLAIN;
        }
        frame.numbers[target] = result;
        return Instruction.NEXT;
    }

    private static int calculateInFull(LuaFrame frame, Calculation calculation, LuaString event) {
        Object left = calculation.left().value(frame);
        Object right = calculation.right().value(frame);
        Double x = Values.toNumber(left, frame.meter);
        Double y = Values.toNumber(right, frame.meter);
        if (x != null && y != null) {
            frame.storeNumber(calculation.target(), calculation.apply(x, y));
            return Instruction.NEXT;
        }
        Object handler = Metamethods.findEither(frame.lua, left, right, event);
        if (handler == null) {
            Operand culprit = x == null ? calculation.left() : calculation.right();
            throw ErrorMessages.wrongType("perform arithmetic on", culprit.value(frame), culprit);
        }
        frame.store(calculation.target(), Metamethods.call(frame, handler, left, right));
        return Instruction.NEXT;
    }
}
