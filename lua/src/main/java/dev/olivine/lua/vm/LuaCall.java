package dev.olivine.lua.vm;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.LuaType;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Values;

import org.jspecify.annotations.Nullable;

/**
 * One call of a Java function. It holds a list of values, counted from 1: the arguments, and then
 * whatever the function has pushed. It is good only until the function returns.
 *
 * <p>{@link #number}, {@link #string} and their like coerce an argument as Lua does, or else throw
 * "bad argument".
 */
public abstract sealed class LuaCall extends Registers permits LuaFrame {
    /** The most values that a Java function should return. */
    public static final int MAX_RESULTS = 8000;

    LuaCall(Meter meter) {
        super(meter);
    }

    public abstract Lua lua();

    /**
     * Calls the function at an index, with the values after it as its arguments. Its results
     * replace them all.
     *
     * @return the number of results
     */
    public abstract int invoke(int function);

    /** Calls a function with two arguments, and returns whether its first result is true. */
    public abstract boolean test(
            LuaFunction function, @Nullable Object left, @Nullable Object right);

    /** Like {@link #invoke}, but returns false after an error, whose value is the one result. */
    public abstract boolean tryInvoke(int function);

    /**
     * Returns the position that {@code error} puts before a message, such as "script:3: ", or "".
     * Level 1 is this function's caller.
     */
    public abstract String position(int level);

    /** Returns false if the caller drops the results, so that they need not be made. */
    public abstract boolean areResultsUsed();

    public final Meter meter() {
        return meter;
    }

    /** Returns the number of values. */
    public final int count() {
        return top;
    }

    /** Drops the values past a count, or adds nils up to it. */
    public final void setCount(int count) {
        while (top < count) {
            push(null);
        }
        top = count;
    }

    /** Returns a value, which is nil past the last. */
    public final @Nullable Object get(int index) {
        return index <= top ? load(index - 1) : null;
    }

    public final void set(int index, @Nullable Object value) {
        store(index - 1, value);
    }

    public final boolean isNil(int index) {
        return index > top || (Double.isNaN(numbers[index - 1]) && objects[index - 1] == null);
    }

    /** Returns whether a value's type is number. A string of digits is not one. */
    public final boolean isNumber(int index) {
        return index <= top
                && (!Double.isNaN(numbers[index - 1]) || objects[index - 1] instanceof Double);
    }

    /** Returns an argument that may be nil, but must not be missing. */
    public final @Nullable Object any(int index) {
        if (index > top) {
            throw LuaError.argument(index, "value expected");
        }
        return load(index - 1);
    }

    public final double number(int index) {
        double number = index <= top ? numbers[index - 1] : Double.NaN;
        return Double.isNaN(number) ? coerceToNumber(index) : number;
    }

    /** Returns a number without its fraction, or the nearest int if it is beyond them. */
    public final int integer(int index) {
        return (int) number(index);
    }

    public final int integer(int index, int ifNil) {
        return isNil(index) ? ifNil : integer(index);
    }

    public final LuaString string(int index) {
        LuaString text = stringOrNull(index);
        return text != null ? text : coerceToString(index);
    }

    /** Returns a value whose type is string, and null for any other. */
    public final @Nullable LuaString stringOrNull(int index) {
        return index <= top && object(index - 1) instanceof LuaString text ? text : null;
    }

    public final LuaTable table(int index) {
        if (get(index) instanceof LuaTable table) {
            return table;
        }
        throw mismatch(index, LuaType.TABLE);
    }

    public final LuaFunction function(int index) {
        if (get(index) instanceof LuaFunction function) {
            return function;
        }
        throw mismatch(index, LuaType.FUNCTION);
    }

    /** Returns the error for an argument that does not have a type. */
    public final LuaError mismatch(int index, LuaType wanted) {
        String found = index > top ? "no value" : LuaType.of(get(index)).toString();
        return LuaError.argument(index, wanted + " expected, got " + found);
    }

    public final void push(@Nullable Object value) {
        ensureCapacity(top + 1);
        store(top++, value);
    }

    public final void push(double number) {
        ensureCapacity(top + 1);
        storeNumber(top++, number);
    }

    /** Puts a value at an index, and moves up those that were there and after it. */
    public final void insert(int index, @Nullable Object value) {
        ensureCapacity(top + 1);
        for (int register = top++; register >= index; register--) {
            copy(register, this, register - 1);
        }
        store(index - 1, value);
    }

    /** Pushes the only result, for {@code return call.result(value)}. */
    public final int result(@Nullable Object value) {
        push(value);
        return 1;
    }

    public final int result(double number) {
        push(number);
        return 1;
    }

    /** Like {@link #invoke}, but takes the first result off the list, and drops any others. */
    public final @Nullable Object invokeForValue(int function) {
        Object value = invoke(function) == 0 ? null : get(function);
        top = function - 1;
        return value;
    }

    private LuaString coerceToString(int index) {
        LuaString text = Values.toText(get(index), meter);
        if (text == null) {
            throw mismatch(index, LuaType.STRING);
        }
        return text;
    }

    private double coerceToNumber(int index) {
        Double number = Values.toNumber(get(index), meter);
        if (number == null) {
            throw mismatch(index, LuaType.NUMBER);
        }
        return number;
    }
}
