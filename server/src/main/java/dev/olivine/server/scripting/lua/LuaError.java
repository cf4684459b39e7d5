package dev.olivine.server.scripting.lua;

/** Thrown by a {@link LuaFunction}, and raised in the script once Java's frames are gone. */
public final class LuaError extends RuntimeException {
    static final String OUT_OF_MEMORY = "not enough memory: the script reached lua-max-memory";

    enum Form {
        POSITIONED,
        ARGUMENT,
        PLAIN,
        ON_STACK
    }

    final Form form;
    final int argument;
    private final String text;

    private LuaError(Form form, int argument, String text) {
        super(text, null, false, false);
        this.form = form;
        this.argument = argument;
        this.text = text;
    }

    /** As luaL_error: the message follows the caller's position. */
    public static LuaError of(String message) {
        return new LuaError(Form.POSITIONED, 0, message);
    }

    /** As luaL_argerror: "bad argument #1 to 'name' (problem)". */
    public static LuaError argument(int index, String problem) {
        return new LuaError(Form.ARGUMENT, index, problem);
    }

    /** The message and nothing else. */
    public static LuaError plain(String message) {
        return new LuaError(Form.PLAIN, 0, message);
    }

    /** Raises the value that is on top of the stack. */
    public static LuaError onStack() {
        return new LuaError(Form.ON_STACK, 0, "");
    }

    public static LuaError outOfMemory() {
        return plain(OUT_OF_MEMORY);
    }

    public String text() {
        return text;
    }
}
