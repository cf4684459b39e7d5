package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.ServerLibrary.error;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaType;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Loads a function library: runs its source with only a minimal {@code redis} table in scope, and
 * collects the functions that it registers.
 */
final class FunctionRegistrar {
    private static final int MAX_FUNCTIONS = 10_000;
    private static final int MAX_TEXT_BYTES = 4096;

    record Registered(Script script, @Nullable String description) {}

    private final Interpreter interpreter;
    private final Lua lua;
    private final int loadingGlobals;
    private final Map<String, Registered> found = new LinkedHashMap<>();
    private boolean loading;

    FunctionRegistrar(Interpreter interpreter) {
        this.interpreter = interpreter;
        lua = interpreter.lua;
        lua.newTable(0, 0);
        LoadTimeFunctions.addTo(lua);
        lua.define("register_function", _ -> register());
        loadingGlobals = interpreter.sandbox.globalsOfOnly("redis");
    }

    /**
     * Runs a library's source, and returns its functions. The caller must later {@link #drop} them.
     */
    List<Registered> load(Bytes source, Duration limit) {
        int chunk = interpreter.compile(source, "user_function", "Error compiling function: ");
        long deadline = System.nanoTime() + limit.toNanos();
        lua.begin();
        loading = true;
        try {
            interpreter.sandbox.expose(loadingGlobals);
            lua.pushKept(chunk);
            if (!lua.run(0, () -> System.nanoTime() - deadline > 0)) {
                throw failure(
                        lua.wasStopped() ? "ERR FUNCTION LOAD timeout" : interpreter.errorText());
            } else if (found.isEmpty()) {
                throw CommandException.error("No functions registered");
            }
            List<Registered> functions = new ArrayList<>(found.values());
            functions.forEach(function -> Shebang.checkName("Function", function.script().name()));
            found.clear();
            return functions;
        } finally {
            loading = false;
            lua.finish();
            drop(List.copyOf(found.values()));
            found.clear();
            lua.drop(chunk);
            interpreter.sandbox.exposeAll();
        }
    }

    void drop(List<Registered> functions) {
        functions.forEach(function -> lua.drop(function.script().kept()));
    }

    private static CommandException failure(String cause) {
        return CommandException.error("Error registering functions: " + cause);
    }

    private int register() {
        if (!loading) {
            throw error(
                    lua, "server.register_function can only be called on FUNCTION LOAD command");
        } else if (lua.top() == 1) {
            unpackNamedArguments();
        } else if (lua.top() != 2) {
            throw error(lua, "wrong number of arguments to server.register_function");
        } else if (!lua.isString(1)) {
            throw error(lua, "first argument to server.register_function must be a string");
        } else if (lua.type(2) != LuaType.FUNCTION) {
            throw error(lua, "second argument to server.register_function must be a function");
        }
        String name = text(1);
        String description = lua.isNil(3) ? null : text(3);
        Set<ScriptFlag> flags = flags(4);
        if (found.containsKey(name.toLowerCase(Locale.ROOT))) {
            throw error(lua, "Function already exists in the library");
        } else if (found.size() == MAX_FUNCTIONS) {
            throw error(lua, "a library cannot have more than " + MAX_FUNCTIONS + " functions");
        }
        lua.pushValue(2);
        found.put(
                name.toLowerCase(Locale.ROOT),
                new Registered(
                        new Script(Script.ScriptKind.FUNCTION, name, lua.keep(), flags),
                        description));
        return 0;
    }

    /**
     * Unpacks the table argument into stack slots 1 to 4: name, callback, description and flags.
     */
    private void unpackNamedArguments() {
        if (lua.type(1) != LuaType.TABLE) {
            throw error(
                    lua,
                    "calling server.register_function with a single argument is only applicable to"
                            + " Lua table (representing named arguments).");
        }
        lua.setTop(5);
        lua.pushValue(1);
        lua.replace(5);
        lua.pushNil();
        lua.replace(1);
        lua.pushNil();
        while (lua.next(5)) {
            if (!lua.isString(-2)) {
                throw error(
                        lua,
                        "named argument key given to server.register_function is not a string");
            }
            lua.replace(slot(lua.toText(-2).toLowerCase(Locale.ROOT)));
        }
        if (lua.isNil(1)) {
            throw error(lua, "server.register_function must get a function name argument");
        } else if (lua.isNil(2)) {
            throw error(lua, "server.register_function must get a callback argument");
        }
    }

    /**
     * Type-checks the named argument on top of the stack, and returns the slot that it belongs in.
     */
    private int slot(String name) {
        String given = name + " argument given to server.register_function must be a ";
        return switch (name) {
            case "function_name" -> require(lua.isString(-1), given + "string", 1);
            case "callback" -> require(lua.type(-1) == LuaType.FUNCTION, given + "function", 2);
            case "description" -> require(lua.isString(-1), given + "string", 3);
            case "flags" ->
                    require(
                            lua.type(-1) == LuaType.TABLE,
                            "flags argument to server.register_function must be a table"
                                    + " representing function flags",
                            4);
            default -> throw error(lua, "unknown argument given to server.register_function");
        };
    }

    private int require(boolean valid, String problem, int slot) {
        if (!valid) {
            throw error(lua, problem);
        }
        return slot;
    }

    private String text(int index) {
        if (lua.view(index).byteSize() > MAX_TEXT_BYTES) {
            throw error(lua, "a function's name or description cannot be longer than 4 KB");
        }
        return lua.toText(index);
    }

    private Set<ScriptFlag> flags(int table) {
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        for (int item = 1; !lua.isNil(table) && item <= lua.length(table); item++) {
            lua.get(table, item);
            ScriptFlag flag = ScriptFlag.named(lua.toText(-1).toLowerCase(Locale.ROOT));
            if (flag == null) {
                throw error(lua, "unknown flag given");
            }
            flags.add(flag);
            lua.pop(1);
        }
        return flags;
    }
}
