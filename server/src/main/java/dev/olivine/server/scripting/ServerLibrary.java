package dev.olivine.server.scripting;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaLibrary;
import dev.olivine.server.scripting.lua.LuaType;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import java.util.Map;
import java.util.Objects;

/** The table {@code redis}, which is also named {@code server}. */
final class ServerLibrary implements LuaLibrary {
    private static final int REPL_AOF = 1;
    private static final int REPL_ALL = 3;
    private static final Map<String, Integer> TARGETS =
            Map.of("NONE", 0, "AOF", REPL_AOF, "SLAVE", 2, "REPLICA", 2, "ALL", REPL_ALL);

    private final CommandTable table;
    private final BusyScriptWatchdog watchdog;
    private final Script.ScriptKind kind;

    ServerLibrary(CommandTable table, BusyScriptWatchdog watchdog, Script.ScriptKind kind) {
        this.table = table;
        this.watchdog = watchdog;
        this.kind = kind;
    }

    /** Returns an error to throw. It is raised as a table with an "err" field, like a command's. */
    static LuaError error(Lua lua, String message) {
        ReplyToLua.pushTagged(lua, "err", "ERR " + message);
        return LuaError.onStack();
    }

    @Override
    public String name() {
        return "redis";
    }

    @Override
    public void open(Lua lua) {
        lua.define("call", self -> call(self, true));
        lua.define("pcall", self -> call(self, false));
        lua.define("setresp", this::setProtocol);
        lua.define("acl_check_cmd", this::isPermitted);
        lua.define("sha1hex", ServerLibrary::sha1);
        lua.define("error_reply", self -> tagged(self, "err"));
        lua.define("status_reply", self -> tagged(self, "ok"));
        lua.define("set_repl", ServerLibrary::setTargets);
        TARGETS.forEach(
                (name, targets) -> {
                    lua.pushNumber(targets);
                    lua.set(-2, "REPL_" + name);
                });
        LoadTimeFunctions.addTo(lua);
        if (kind == Script.ScriptKind.SCRIPT) {
            // These exist only for compatibility: effects are always what is logged, and there is
            // no debugger.
            lua.define("replicate_commands", self -> answer(self, true));
            lua.define("breakpoint", self -> answer(self, false));
            lua.define("debug", _ -> 0);
        }
    }

    private ScriptRun run() {
        return Objects.requireNonNull(watchdog.current());
    }

    /**
     * Runs {@code redis.call} or {@code redis.pcall}. The command writes its reply at the end of
     * the client's reply buffer, where it is converted to a Lua value and then removed.
     */
    private int call(Lua lua, boolean raises) {
        lua.checkpoint();
        ScriptRun run = run();
        Reply reply = run.call.reply();
        int start = reply.size();
        int version = reply.version();
        try {
            reply.useVersion(run.protocol);
            execute(lua, run);
            if (reply.overflowed()) {
                reply.truncate(start);
                throw error(
                        lua, "not enough memory for the reply of a command that the script ran");
            }
            lua.setTop(0);
            ReplyToLua.push(lua, reply.buffer(), start);
            if (raises && reply.buffer()[start] == '-') {
                throw LuaError.onStack();
            }
            return 1;
        } finally {
            reply.truncate(start);
            reply.useVersion(version);
        }
    }

    private static void execute(Lua lua, ScriptRun run) {
        Request request;
        try {
            request = LuaToRequest.of(lua, run);
        } catch (CommandException e) {
            run.host.fail(e.reply());
            return;
        }
        run.host.run(request, run);
    }

    private int setProtocol(Lua lua) {
        if (lua.top() != 1) {
            throw error(lua, "server.setresp() requires one argument.");
        }
        int version = (int) lua.toNumber(1);
        if (version != 2 && version != 3) {
            throw error(lua, "RESP version must be 2 or 3.");
        }
        run().protocol = version;
        return 0;
    }

    private int isPermitted(Lua lua) {
        try {
            Request request = LuaToRequest.of(lua, run());
            Command command = table.find(request);
            if (command == null) {
                throw error(lua, "Invalid command passed to server.acl_check_cmd()");
            }
            return answer(
                    lua, command.accepts(request.count()) && run().host.permits(command, request));
        } catch (CommandException e) {
            ReplyToLua.pushTagged(lua, "err", e.reply());
            throw LuaError.onStack();
        }
    }

    private static int sha1(Lua lua) {
        if (lua.top() != 1) {
            throw error(lua, "wrong number of arguments");
        }
        lua.pushText(
                lua.isString(1) ? Sha1.hex(lua.view(1).asByteBuffer()) : Sha1.hex(Bytes.EMPTY));
        return 1;
    }

    private static int tagged(Lua lua, String tag) {
        if (lua.top() != 1 || lua.type(1) != LuaType.STRING) {
            ReplyToLua.pushTagged(lua, "err", "ERR wrong number or type of arguments");
        } else if (tag.equals("ok")) {
            ReplyToLua.pushTagged(lua, tag, lua.toText(1));
        } else {
            String text = LuaToReply.line(lua.toText(1));
            text = text.startsWith("-") ? text.substring(1) : text;
            ReplyToLua.pushTagged(lua, tag, text.contains(" ") ? text : "ERR " + text);
        }
        return 1;
    }

    /**
     * Validates {@code redis.set_repl} and ignores it. Restarts and values on disk both depend on
     * the log, so it must get every write.
     */
    private static int setTargets(Lua lua) {
        if (lua.top() != 1) {
            throw error(lua, "server.set_repl() requires one argument.");
        } else if (((int) lua.toNumber(1) & ~REPL_ALL) != 0) {
            throw error(
                    lua,
                    "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or"
                            + " REPL_NONE.");
        }
        return 0;
    }

    private static int answer(Lua lua, boolean yes) {
        lua.pushBoolean(yes);
        return 1;
    }
}
