package dev.olivine.server.scripting;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaLibrary;
import dev.olivine.server.scripting.lua.LuaSandbox;
import dev.olivine.server.scripting.lua.LuaType;
import dev.olivine.server.scripting.lua.libraries.BitLibrary;
import dev.olivine.server.scripting.lua.libraries.JsonLibrary;
import dev.olivine.server.scripting.lua.libraries.MessagePackLibrary;
import dev.olivine.server.scripting.lua.libraries.StructLibrary;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * A sandboxed Lua state that runs clients' scripts. EVAL has one, and functions have another.
 *
 * <p>It is not thread-safe: callers hold the locks of all shards, or the busy-script gate.
 */
final class Interpreter implements AutoCloseable {
    private static final int MAX_SOURCE_BYTES = 4 << 20;
    private static final int MAX_KEPT_BYTES = 16 * 1024;

    /** The index of the first key in a request, after the command, the script and numkeys. */
    private static final int FIRST_KEY = 3;

    final Lua lua;
    final LuaSandbox sandbox;
    private final BusyScriptWatchdog watchdog;
    private final BooleanSupplier mustStop;
    private final LuaToReply.Tags tags;
    private final ArgumentTable keysGlobal;
    private final ArgumentTable argumentsGlobal;

    Interpreter(Lua lua, ServerLibrary server, BusyScriptWatchdog watchdog, long seed) {
        this.lua = lua;
        this.watchdog = watchdog;
        this.mustStop = watchdog::mustStop;
        List<LuaLibrary> libraries =
                List.of(
                        server,
                        new JsonLibrary(),
                        new MessagePackLibrary(),
                        new StructLibrary(),
                        new BitLibrary());
        sandbox = new LuaSandbox(lua, libraries, seed);
        tags = new LuaToReply.Tags(lua);
        keysGlobal = new ArgumentTable(lua, sandbox, "KEYS");
        argumentsGlobal = new ArgumentTable(lua, sandbox, "ARGV");
    }

    static void checkSize(Bytes source) {
        if (source.length() > MAX_SOURCE_BYTES) {
            throw CommandException.error("a script or library cannot be longer than 4 MB");
        }
    }

    /** Validates numkeys against the number of remaining arguments, and returns it. */
    static int keyCount(ServerCall call, long count) {
        if (count > call.remaining()) {
            throw CommandException.error("Number of keys can't be greater than number of args");
        } else if (count < 0) {
            throw CommandException.error("Number of keys can't be negative");
        }
        return (int) count;
    }

    /** Compiles a source, and returns the function's reference for {@link Lua#pushKept}. */
    int compile(Bytes source, String chunkName, String errorPrefix) {
        lua.begin();
        try {
            if (!sandbox.compile(source.toArray(), Shebang.codeStart(source), chunkName)) {
                throw CommandException.error(errorPrefix + LuaToReply.line(lua.toText(-1)));
            }
            return lua.keep();
        } finally {
            lua.finish();
        }
    }

    /**
     * Runs a script and writes its reply. Once the script starts, errors are replies, not
     * exceptions.
     */
    void run(ServerCall call, Script script, int keys, boolean readOnly) {
        call.memory().requireReplyFits();
        ScriptRun run = new ScriptRun(call, script, readOnly);
        Reply reply = call.reply();
        int start = reply.size();
        int database = call.session().database();
        lua.begin();
        long bytesBefore = lua.usedBytes();
        watchdog.begin(run);
        try {
            lua.pushKept(script.kept());
            boolean asGlobals = script.kind() == Script.ScriptKind.SCRIPT;
            if (asGlobals) {
                keysGlobal.set(run.request, FIRST_KEY, FIRST_KEY + keys);
                argumentsGlobal.set(run.request, FIRST_KEY + keys, run.request.count());
            } else {
                ArgumentTable.push(lua, run.request, FIRST_KEY, FIRST_KEY + keys);
                ArgumentTable.push(lua, run.request, FIRST_KEY + keys, run.request.count());
            }
            if (lua.run(asGlobals ? 0 : 2, mustStop)) {
                new LuaToReply(lua, tags, run).write();
            } else {
                fail(run);
            }
        } catch (LuaError e) {
            reply.truncate(start);
            run.host.fail("ERR " + (run.isKilled() ? run.killMessage() : e.text()));
        } finally {
            call.session().select(database);
            lua.finish();
            resetAfter(script, bytesBefore);
            watchdog.end(run);
        }
    }

    /** Returns the error on top of the stack as the text of an error reply, including its code. */
    String errorText() {
        if (lua.type(-1) != LuaType.TABLE) {
            return "ERR "
                    + (lua.isString(-1) ? LuaToReply.line(lua.toText(-1)) : lua.type(-1).title());
        }
        lua.get(-1, "err");
        String text = lua.isString(-1) ? LuaToReply.line(lua.toText(-1)) : "ERR unknown error";
        lua.pop(1);
        return text;
    }

    @Override
    public void close() {
        lua.close();
    }

    /**
     * Resets the sandbox. {@code bytesBefore} is the memory that Lua used before the script ran.
     */
    private void resetAfter(Script script, long bytesBefore) {
        sandbox.reset();
        // Large KEYS or ARGV tables must not count against the next script's memory limit.
        if (script.kind() == Script.ScriptKind.SCRIPT
                && lua.usedBytes() - bytesBefore > MAX_KEPT_BYTES) {
            keysGlobal.release();
            argumentsGlobal.release();
        }
    }

    private void fail(ScriptRun run) {
        String where = lua.errorLine().isEmpty() ? "" : " script: on " + lua.errorLine() + ".";
        if (run.isKilled()) {
            run.host.fail("ERR " + run.killMessage() + where);
        } else if (lua.type(-1) == LuaType.TABLE) {
            LuaToReply.error(lua, run, lua.top(), errorText() + where);
        } else {
            run.host.fail(errorText() + where);
        }
    }
}
