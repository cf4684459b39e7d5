package dev.olivine.lua.value;

import org.jspecify.annotations.Nullable;

/**
 * An error that a script can catch.
 *
 * <p>Whoever throws one need not know where the script is. Call frames are on the heap, so they are
 * still there when the error is caught, and the position is added then.
 */
public final class LuaError extends RuntimeException {
    /** What is to be added to the error's value once it is caught. */
    public enum Origin {
        /** Nothing: the value is complete. */
        VALUE,
        /** Nothing, but the text is yet to be charged to the script. */
        MESSAGE,
        /** The position, unless a Java function was running. */
        OPERATION,
        /** The position of the running function or, for a Java function, of its caller. */
        FUNCTION,
        /** As for FUNCTION, and the argument's number and the function's name. */
        ARGUMENT
    }

    /** A script that catches this error must not be charged for it. */
    private static final LuaString OUT_OF_MEMORY = LuaString.of("not enough memory");

    private final Origin origin;
    private final int argument;
    private final transient @Nullable Object value;

    private LuaError(Origin origin, int argument, @Nullable Object value) {
        super(null, null, false, false);
        this.origin = origin;
        this.argument = argument;
        this.value = value;
    }

    /** Returns the error of a library function: "script:3: message". */
    public static LuaError of(String message) {
        return new LuaError(Origin.FUNCTION, 0, LuaString.of(message));
    }

    /** Returns the error of an operation on values, such as indexing nil. */
    public static LuaError operation(String message) {
        return new LuaError(Origin.OPERATION, 0, LuaString.of(message));
    }

    /** Returns "script:3: bad argument #1 to 'name' (problem)". */
    public static LuaError argument(int index, String problem) {
        return new LuaError(Origin.ARGUMENT, index, LuaString.of(problem));
    }

    /** Returns an error that is the message and nothing else. */
    public static LuaError plain(String message) {
        return new LuaError(Origin.MESSAGE, 0, LuaString.of(message));
    }

    public static LuaError withValue(@Nullable Object value) {
        return new LuaError(Origin.VALUE, 0, value);
    }

    public static LuaError outOfMemory() {
        return withValue(OUT_OF_MEMORY);
    }

    public Origin origin() {
        return origin;
    }

    public int argumentIndex() {
        return argument;
    }

    public @Nullable Object value() {
        return value;
    }

    @Override
    public String getMessage() {
        return String.valueOf(value);
    }
}
