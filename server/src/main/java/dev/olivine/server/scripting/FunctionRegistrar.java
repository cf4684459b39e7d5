package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.ServerLibrary.error;

import dev.olivine.lua.library.Definitions;
import dev.olivine.lua.library.LuaLibrary;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Closure;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.LuaFunction;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Loads a function library: runs its source with only a minimal {@code redis} table in scope, and
 * collects the functions that it registers. An instance is that table's library.
 */
final class FunctionRegistrar implements LuaLibrary {
    private static final int MAX_FUNCTIONS = 10_000;
    private static final int MAX_TEXT_BYTES = 4096;

    /** The entries in the maps and the other small objects of one function. */
    private static final int OVERHEAD_BYTES = 300;

    // The places of the named arguments among the values of a call.
    private static final int NAME = 1;
    private static final int CALLBACK = 2;
    private static final int DESCRIPTION = 3;
    private static final int FLAGS = 4;

    record Registered(Script script, @Nullable String description) {}

    private final ScriptInterpreter interpreter;
    private final Map<ScriptName, Registered> found = new LinkedHashMap<>();
    private @Nullable LuaTable loadingGlobals;
    private boolean loading;

    FunctionRegistrar(ScriptInterpreter interpreter) {
        this.interpreter = interpreter;
    }

    @Override
    public String name() {
        return ServerLibrary.NAME;
    }

    @Override
    public void open(Lua lua, LuaTable redis) {
        Definitions define = new Definitions(lua, redis);
        LoadTimeFunctions.addTo(define);
        define.function("register_function", this::register);
    }

    /**
     * Runs a library's source, and returns its functions. The caller must later {@link #drop} them.
     */
    List<Registered> load(Bytes source, Duration limit) {
        if (loadingGlobals == null) {
            loadingGlobals = interpreter.globalsOfOnly(this);
        }
        loading = true;
        try {
            Closure chunk =
                    interpreter.compile(source, "@user_function", "Error compiling function: ");
            String failure = interpreter.runLibrary(chunk, loadingGlobals, limit);
            if (failure != null) {
                throw CommandException.error("Error registering functions: " + failure);
            } else if (found.isEmpty()) {
                throw CommandException.error("No functions registered");
            }
            List<Registered> functions = List.copyOf(found.values());
            functions.forEach(function -> Shebang.checkName("Function", function.script().name()));
            found.clear();
            return functions;
        } finally {
            loading = false;
            drop(found.values());
            found.clear();
            interpreter.giveBackUnused();
        }
    }

    void drop(Collection<Registered> functions) {
        functions.forEach(function -> interpreter.drop(function.script()));
    }

    private int register(LuaCall call) {
        if (!loading) {
            throw error(
                    call, "server.register_function can only be called on FUNCTION LOAD command");
        } else if (call.count() == 1) {
            unpackNamedArguments(call);
        } else if (call.count() != 2) {
            throw error(call, "wrong number of arguments to server.register_function");
        } else if (!ReplyText.isText(call.get(NAME))) {
            throw error(call, "first argument to server.register_function must be a string");
        } else if (!(call.get(CALLBACK) instanceof LuaFunction)) {
            throw error(call, "second argument to server.register_function must be a function");
        }
        String name = text(call, NAME);
        String description = call.isNil(DESCRIPTION) ? null : text(call, DESCRIPTION);
        Script script =
                new Script(Script.ScriptKind.FUNCTION, name, call.function(CALLBACK), flags(call));
        if (found.containsKey(ScriptName.of(name))) {
            throw error(call, "Function already exists in the library");
        } else if (found.size() == MAX_FUNCTIONS) {
            throw error(call, "a library cannot have more than " + MAX_FUNCTIONS + " functions");
        }
        interpreter.keep(
                script,
                OVERHEAD_BYTES
                        + 2L * name.length()
                        + (description == null ? 0 : description.length()));
        found.put(ScriptName.of(name), new Registered(script, description));
        return 0;
    }

    /** Replaces the one argument, a table, with the values that it names. */
    private static void unpackNamedArguments(LuaCall call) {
        if (!(call.get(1) instanceof LuaTable named)) {
            throw error(
                    call,
                    "calling server.register_function with a single argument is only applicable to"
                            + " Lua table (representing named arguments).");
        }
        call.setCount(0);
        call.setCount(FLAGS);
        for (int at = named.next(0); at != 0; at = named.next(at)) {
            if (!ReplyText.isText(named.keyAt(at))) {
                throw error(
                        call,
                        "named argument key given to server.register_function is not a string");
            }
            String name = ReplyText.of(named.keyAt(at)).toLowerCase(Locale.ROOT);
            call.set(placeOf(call, name, named.valueAt(at)), named.valueAt(at));
        }
        if (call.isNil(NAME)) {
            throw error(call, "server.register_function must get a function name argument");
        } else if (call.isNil(CALLBACK)) {
            throw error(call, "server.register_function must get a callback argument");
        }
    }

    /** Checks the type of a named argument, and returns its place. */
    private static int placeOf(LuaCall call, String name, @Nullable Object value) {
        int place =
                switch (name) {
                    case "function_name" -> NAME;
                    case "callback" -> CALLBACK;
                    case "description" -> DESCRIPTION;
                    case "flags" -> FLAGS;
                    default ->
                            throw error(call, "unknown argument given to server.register_function");
                };
        if (place == FLAGS && !(value instanceof LuaTable)) {
            throw error(
                    call,
                    "flags argument to server.register_function must be a table representing"
                            + " function flags");
        } else if (place == CALLBACK && !(value instanceof LuaFunction)) {
            throw error(
                    call, name + " argument given to server.register_function must be a function");
        } else if ((place == NAME || place == DESCRIPTION) && !ReplyText.isText(value)) {
            throw error(
                    call, name + " argument given to server.register_function must be a string");
        }
        return place;
    }

    private static String text(LuaCall call, int index) {
        LuaString text = call.string(index);
        if (text.length() > MAX_TEXT_BYTES) {
            throw error(call, "a function's name or description cannot be longer than 4 KB");
        }
        return text.toString();
    }

    private static Set<ScriptFlag> flags(LuaCall call) {
        Set<ScriptFlag> flags = EnumSet.noneOf(ScriptFlag.class);
        if (call.get(FLAGS) instanceof LuaTable words) {
            for (int item = 1; item <= words.length(); item++) {
                call.meter().spend(ScriptFlag.values().length);
                ScriptFlag flag =
                        ScriptFlag.named(ReplyText.of(words.get(item)).toLowerCase(Locale.ROOT));
                if (flag == null) {
                    throw error(call, "unknown flag given");
                }
                flags.add(flag);
            }
        }
        return flags;
    }
}
