package dev.olivine.lua.vm;

import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Values;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * A row of values in which numbers are not boxed.
 *
 * <p>A number is in {@link #numbers}. NaN there means that the value is in {@link #objects}, as a
 * NaN itself is. Since NaN spreads through arithmetic and fails every comparison, an instruction
 * can compute first and then check its result once, instead of checking each operand's type.
 */
abstract class Registers {
    /** A register is an element of each of the two arrays. */
    static final int REGISTER_BYTES = 12;

    private static final int INITIAL_REGISTERS = 12;
    private static final int MIN_BULK_COPY = 12;

    final Meter meter;
    double[] numbers = new double[INITIAL_REGISTERS];
    @Nullable Object[] objects = new Object[INITIAL_REGISTERS];

    /** The end of a Java function's values, or of a list whose length is known only at run time. */
    int top;

    Registers(Meter meter) {
        this.meter = meter;
    }

    final @Nullable Object load(int register) {
        double number = numbers[register];
        return Double.isNaN(number) ? objects[register] : Double.valueOf(number);
    }

    /** Returns a register's value, or null if that is a number. It saves boxing one. */
    final @Nullable Object object(int register) {
        return Double.isNaN(numbers[register]) ? objects[register] : null;
    }

    final boolean isTrue(int register) {
        return !Double.isNaN(numbers[register]) || Values.isTrue(objects[register]);
    }

    final void store(int register, @Nullable Object value) {
        if (value instanceof Double number) {
            storeNumber(register, number);
        } else {
            storeObject(register, value);
        }
    }

    final void storeNumber(int register, double number) {
        numbers[register] = number;
        if (Double.isNaN(number)) {
            objects[register] = number;
        }
    }

    /** Stores a value that is known not to be an ordinary number. */
    final void storeObject(int register, @Nullable Object value) {
        numbers[register] = Double.NaN;
        objects[register] = value;
    }

    final void copy(int register, Registers source, int from) {
        double number = source.numbers[from];
        numbers[register] = number;
        if (Double.isNaN(number)) {
            objects[register] = source.objects[from];
        }
    }

    /** Most lists have one or two values, for which setting up a loop would be most of the cost. */
    final void copyAll(int first, Registers source, int from, int count) {
        if (count > 0) {
            copy(first, source, from);
        }
        if (count > 1) {
            copy(first + 1, source, from + 1);
        }
        if (count > 2) {
            copyMany(first + 2, source, from + 2, count - 2);
        }
    }

    /** Adds values at {@link #top}. */
    final void append(Registers source, int from, int count) {
        ensureCapacity(top + count);
        copyAll(top, source, from, count);
        top += count;
    }

    /** Fills {@code wanted} registers with as many of {@code count} values as fit, and then nil. */
    final void copyAdjusted(int first, int wanted, Registers source, int from, int count) {
        copyAll(first, source, from, Math.min(wanted, count));
        for (int i = count; i < wanted; i++) {
            storeObject(first + i, null);
        }
    }

    /** Makes sure that there are this many registers. It never takes a census. */
    final void ensureCapacity(int registers) {
        if (registers > numbers.length) {
            grow(registers);
        }
    }

    private void copyMany(int first, Registers source, int from, int count) {
        if (count >= MIN_BULK_COPY) {
            System.arraycopy(source.numbers, from, numbers, first, count);
            System.arraycopy(source.objects, from, objects, first, count);
            return;
        }
        int i = 0;
        do {
            copy(first + i, source, from + i);
        } while (++i != count);
    }

    private void grow(int registers) {
        int capacity = Math.max(registers, 2 * numbers.length);
        meter.chargeLater((long) REGISTER_BYTES * capacity);
        numbers = Arrays.copyOf(numbers, capacity);
        objects = Arrays.copyOf(objects, capacity);
    }
}
