package dev.olivine.server.scripting;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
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

/** A sandboxed Lua that runs scripts for clients. EVAL has one, and functions have another. */
final class Interpreter implements AutoCloseable {
    private static final int MAX_SOURCE_BYTES = 4 << 20;
    private static final int MAX_KEPT_BYTES = 16 * 1024;

    /** Where the keys begin, after the script and their number. */
    private static final int FIRST_KEY = 3;

    final Lua lua;
    final LuaSandbox sandbox;
    private final BusyScriptWatchdog supervisor;
    private final BooleanSupplier mustStop;
    private final LuaToReply.Tags tags;
    private final ArgumentTable keysGlobal;
    private final ArgumentTable argumentsGlobal;

    Interpreter(Lua lua, ServerLibrary server, BusyScriptWatchdog supervisor, long seed) {
        this.lua = lua;
        this.supervisor = supervisor;
        this.mustStop = supervisor::mustStop;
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

    /** Reads how many of the remaining arguments are keys. */
    static int keyCount(Call call, long count) {
        if (count > call.remaining()) {
            throw CommandException.error("Number of keys can't be greater than number of args");
        } else if (count < 0) {
            throw CommandException.error("Number of keys can't be negative");
        }
        return (int) count;
    }

    /** Returns the number under which the compiled source is kept. */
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

    /** Runs a script on the call's keys and arguments, and replies. It throws only before that. */
    void run(Call call, Script script, int keys, boolean readOnly) {
        call.requireReply();
        ScriptRun run = new ScriptRun(call, script, readOnly);
        Reply reply = call.reply();
        int start = reply.size();
        int database = call.session().database();
        lua.begin();
        long bytesBefore = lua.usedBytes();
        supervisor.begin(run);
        try {
            lua.pushKept(script.kept());
            boolean asGlobals = script.kind() == Script.Kind.SCRIPT;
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
            forget(script, bytesBefore);
            supervisor.end(run);
        }
    }

    /** The message of the error on top of the stack, with its code. */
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

    /** Takes the memory that was in use before the script. */
    private void forget(Script script, long bytesBefore) {
        sandbox.reset();
        // What the script was given, or has put there, must not count against the next one.
        if (script.kind() == Script.Kind.SCRIPT && lua.usedBytes() - bytesBefore > MAX_KEPT_BYTES) {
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
