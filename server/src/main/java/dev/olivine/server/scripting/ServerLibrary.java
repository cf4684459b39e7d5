package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.library.Definitions;
import dev.olivine.lua.library.LuaLibrary;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import java.util.Objects;

/** The table {@code redis}, which is also named {@code server}. */
final class ServerLibrary implements LuaLibrary {
    static final String NAME = "redis";

    private static final int REPL_ALL = 3;

    private static final int COPIED_BYTES_PER_STEP = 16;

    final LuaToRequest requests = new LuaToRequest();

    private final CommandTable table;
    private final BusyScriptWatchdog watchdog;
    private final Script.ScriptKind kind;

    ServerLibrary(CommandTable table, BusyScriptWatchdog watchdog, Script.ScriptKind kind) {
        this.table = table;
        this.watchdog = watchdog;
        this.kind = kind;
    }

    /** Returns an error to throw. It is raised as a table with an "err" field, like a command's. */
    static LuaError error(LuaCall call, String message) {
        return LuaError.withValue(
                ReplyTags.tagged(call.meter(), ReplyTags.ERROR, "ERR " + message));
    }

    /** Returns an argument as an int, or 0 if it is neither a number nor a string of one. */
    static int integerOrZero(LuaCall call, int index) {
        Double number = Values.toNumber(call.get(index), call.meter());
        return number == null ? 0 : number.intValue();
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public void open(Lua lua, LuaTable redis) {
        Definitions define = new Definitions(lua, redis);
        define.function("call", call -> call(call, true));
        define.function("pcall", call -> call(call, false));
        define.function("setresp", this::setProtocol);
        define.function("acl_check_cmd", this::isPermitted);
        define.function("sha1hex", ServerLibrary::sha1);
        define.function("error_reply", ServerLibrary::errorReply);
        define.function("status_reply", ServerLibrary::statusReply);
        define.function("set_repl", ServerLibrary::setTargets);
        define.number("REPL_NONE", 0);
        define.number("REPL_AOF", 1);
        define.number("REPL_SLAVE", 2);
        define.number("REPL_REPLICA", 2);
        define.number("REPL_ALL", REPL_ALL);
        LoadTimeFunctions.addTo(define);
        if (kind == Script.ScriptKind.SCRIPT) {
            // These exist only for compatibility: effects are always what is logged, and there is
            // no debugger.
            define.function("replicate_commands", call -> call.result(true));
            define.function("breakpoint", call -> call.result(false));
            define.function("debug", _ -> 0);
        }
    }

    private ScriptRun run() {
        return Objects.requireNonNull(watchdog.current());
    }

    /**
     * Runs {@code redis.call} or {@code redis.pcall}. The command writes its reply at the end of
     * the client's reply buffer, where it is converted to a Lua value and then removed.
     */
    private int call(LuaCall call, boolean raises) {
        ScriptRun run = run();
        Reply reply = run.call.reply();
        int start = reply.size();
        int version = reply.version();
        try {
            reply.useVersion(run.protocol);
            execute(call, run);
            call.meter().spend(run.commandSteps() + (reply.size() - start) / COPIED_BYTES_PER_STEP);
            if (reply.overflowed()) {
                throw error(
                        call, "not enough memory for the reply of a command that the script ran");
            }
            boolean fails = raises && reply.buffer()[start] == '-';
            if (!fails && !call.areResultsUsed()) {
                return 0;
            }
            call.setCount(0);
            ReplyToLua.push(call, reply.buffer(), start);
            if (fails) {
                throw LuaError.withValue(call.get(1));
            }
            return 1;
        } finally {
            reply.truncate(start);
            reply.useVersion(version);
        }
    }

    private void execute(LuaCall call, ScriptRun run) {
        Request request;
        try {
            request = requests.of(call, run);
        } catch (CommandException e) {
            run.host.fail(e.reply());
            return;
        }
        call.meter().spend(request.size() / COPIED_BYTES_PER_STEP);
        run.host.run(request, run);
    }

    private int setProtocol(LuaCall call) {
        if (call.count() != 1) {
            throw error(call, "server.setresp() requires one argument.");
        }
        int version = integerOrZero(call, 1);
        if (version != 2 && version != 3) {
            throw error(call, "RESP version must be 2 or 3.");
        }
        run().protocol = version;
        return 0;
    }

    private int isPermitted(LuaCall call) {
        try {
            Request request = requests.of(call, run());
            call.meter().spend(request.size() / COPIED_BYTES_PER_STEP);
            Command command = table.find(request);
            if (command == null) {
                throw error(call, "Invalid command passed to server.acl_check_cmd()");
            }
            return call.result(
                    command.accepts(request.count()) && run().host.permits(command, request));
        } catch (CommandException e) {
            throw LuaError.withValue(ReplyTags.tagged(call.meter(), ReplyTags.ERROR, e.reply()));
        }
    }

    private static int sha1(LuaCall call) {
        if (call.count() != 1) {
            throw error(call, "wrong number of arguments");
        }
        LuaString text = Values.toText(call.get(1), call.meter());
        String digest =
                Sha1.hex(text == null ? Bytes.EMPTY : Bytes.of(text.bytes()), call.meter()::spend);
        return call.result(LuaString.adopt(call.meter(), digest.getBytes(ISO_8859_1)));
    }

    private static int statusReply(LuaCall call) {
        return call.count() == 1 && call.get(1) instanceof LuaString text
                ? call.result(ReplyTags.tagged(call.meter(), ReplyTags.STATUS, text))
                : refuseArguments(call);
    }

    private static int errorReply(LuaCall call) {
        if (call.count() != 1 || !(call.get(1) instanceof LuaString message)) {
            return refuseArguments(call);
        }
        String text = ReplyText.line(message);
        text = text.startsWith("-") ? text.substring(1) : text;
        return call.result(
                ReplyTags.tagged(
                        call.meter(), ReplyTags.ERROR, text.contains(" ") ? text : "ERR " + text));
    }

    /** Returns an error as the result, and does not raise it. */
    private static int refuseArguments(LuaCall call) {
        return call.result(error(call, "wrong number or type of arguments").value());
    }

    /**
     * Validates {@code redis.set_repl} and ignores it. Restarts and values on disk both depend on
     * the log, so it must get every write.
     */
    private static int setTargets(LuaCall call) {
        if (call.count() != 1) {
            throw error(call, "server.set_repl() requires one argument.");
        } else if ((integerOrZero(call, 1) & ~REPL_ALL) != 0) {
            throw error(
                    call,
                    "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or"
                            + " REPL_NONE.");
        }
        return 0;
    }
}
