package dev.olivine.server.scripting;

import dev.olivine.lua.codec.BitLibrary;
import dev.olivine.lua.codec.JsonLibrary;
import dev.olivine.lua.codec.MessagePackLibrary;
import dev.olivine.lua.codec.StructLibrary;
import dev.olivine.lua.compiler.LuaCompiler;
import dev.olivine.lua.library.LuaLibrary;
import dev.olivine.lua.library.Sandbox;
import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.FieldLookup;
import dev.olivine.lua.value.Limits;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.vm.Closure;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;

/**
 * A sandboxed Lua that runs clients' scripts. EVAL has one, and functions have another.
 *
 * <p>It is not thread-safe: callers hold the locks of all shards, or the busy-script gate.
 */
final class ScriptInterpreter implements Limits {
    /** The index of the first key in a request, after the command, the script and numkeys. */
    private static final int FIRST_KEY = 3;

    /** The memory that cached scripts must leave for running one, and for compiling another. */
    private static final long ROOM_TO_RUN_BYTES = 512 * 1024;

    final Lua lua;
    final InterpreterMemory memory;

    private final FieldLookup keysGlobal = new FieldLookup(LuaString.of("KEYS"));
    private final FieldLookup argumentsGlobal = new FieldLookup(LuaString.of("ARGV"));
    private final Sandbox sandbox;
    private final LuaToRequest requests;
    private final BusyScriptWatchdog watchdog;

    /** The scripts and functions that can be run, each with the bytes that are held for it. */
    private final IdentityHashMap<Script, Long> kept = new IdentityHashMap<>();

    /** The globals that are not in use now must count as live, too. */
    private final List<LuaTable> allGlobals = new ArrayList<>();

    /** When the library that is loading must have ended, by {@link System#nanoTime}. */
    private OptionalLong loadDeadline = OptionalLong.empty();

    ScriptInterpreter(
            ServerLibrary server,
            InterpreterMemory memory,
            BusyScriptWatchdog watchdog,
            long seed) {
        this.memory = memory;
        this.watchdog = watchdog;
        this.requests = server.requests;
        lua = new Lua(this, this::visitRoots);
        List<LuaLibrary> libraries =
                List.of(
                        server,
                        new JsonLibrary(),
                        new MessagePackLibrary(),
                        new StructLibrary(),
                        new BitLibrary());
        sandbox = new Sandbox(lua, libraries, seed);
        addGlobals(sandbox.globals());
        collect();
    }

    static void checkSize(Bytes source) {
        if (source.length() > LuaCompiler.MAX_SOURCE_BYTES) {
            throw CommandException.error("a script or library cannot be longer than 4 MB");
        }
    }

    @Override
    public void poll() {
        if (loadDeadline.isPresent() && System.nanoTime() - loadDeadline.getAsLong() > 0) {
            throw new ScriptStoppedException("FUNCTION LOAD timeout");
        }
        watchdog.poll();
    }

    @Override
    public long grant(long wantedBytes) {
        ScriptRun run = watchdog.current();
        if (run != null) {
            // What the script has stored so far is no longer there to be granted.
            run.call.keyspace().memory().publish();
        }
        return memory.grant(wantedBytes);
    }

    /** Compiles a source. Its memory is counted only while it runs, or once it is kept. */
    Closure compile(Bytes source, String chunkName, String errorPrefix) {
        int from = source.offset() + Shebang.codeStart(source);
        try {
            var _ = lua.begin();
            return LuaCompiler.compile(
                    lua, source.array(), from, source.offset() + source.length(), chunkName);
        } catch (LuaError e) {
            throw CommandException.error(errorPrefix + ReplyText.line(e.value()));
        } finally {
            lua.end();
        }
    }

    /**
     * Counts a script as live until it is dropped, and so many bytes beside it.
     *
     * @throws LuaError if they do not fit
     */
    void keep(Script script, long bytes) {
        kept.put(script, 0L);
        try {
            lua.meter().hold(bytes);
        } catch (RuntimeException e) {
            kept.remove(script);
            throw e;
        }
        kept.put(script, bytes);
    }

    /** Returns whether an ordinary script could run beside all that is kept. */
    boolean hasRoomToRun() {
        return lua.meter().hasRoomFor(Math.min(ROOM_TO_RUN_BYTES, memory.maxBytes() / 4));
    }

    void drop(Script script) {
        lua.meter().release(Objects.requireNonNull(kept.remove(script)));
    }

    /** Returns globals for {@link #runLibrary}, which hold one table and nothing else. */
    LuaTable globalsOfOnly(LuaLibrary library) {
        return addGlobals(sandbox.globalsOfOnly(library));
    }

    /** Runs the source of a library. Returns the text of its error, or null if there was none. */
    @Nullable String runLibrary(Closure source, LuaTable globals, Duration limit) {
        loadDeadline = OptionalLong.of(System.nanoTime() + limit.toNanos());
        lua.setGlobals(globals);
        try {
            LuaCall frame = lua.begin();
            frame.push(source);
            return frame.tryInvoke(1) ? null : ReplyText.ofError(frame.get(1));
        } catch (LuaError | ScriptStoppedException e) {
            return "ERR " + e.getMessage();
        } finally {
            loadDeadline = OptionalLong.empty();
            lua.setGlobals(sandbox.globals());
            lua.end();
        }
    }

    /**
     * Runs a script and writes its reply. Once the script starts, errors are replies, not
     * exceptions.
     */
    void run(ServerCall call, Script script, int keys, boolean readOnly) {
        call.memory().requireReplyFits();
        if (memory.exceedsSetting()) {
            collect();
        }
        if (!call.inTransaction()) {
            requests.beginUnit();
        }
        ScriptRun run = new ScriptRun(call, script, readOnly);
        int replyStart = call.reply().size();
        int database = call.session().database();
        watchdog.begin(run);
        try {
            invoke(run, keys);
        } catch (LuaError | ScriptStoppedException e) {
            call.reply().truncate(replyStart);
            run.host.fail("ERR " + e.getMessage() + (e instanceof LuaError ? "" : errorPosition()));
        } finally {
            call.session().select(database);
            lua.end();
            // Clearing the arguments counts as work, so it must no longer find a script to stop.
            watchdog.end(run);
            if (script.kind() == Script.ScriptKind.SCRIPT) {
                defineArguments(null, null);
            }
            sandbox.reset();
        }
        giveBackUnused();
    }

    /** Gives the heap back what only the latest script or compilation needed. */
    void giveBackUnused() {
        if (memory.hasGrown()) {
            collect();
        }
    }

    /** Finds what is live, and holds on to no more than that needs. */
    void collect() {
        lua.meter().collect();
        memory.noteResting();
    }

    private LuaTable addGlobals(LuaTable globals) {
        globals.define(LuaString.of("server"), globals.get(LuaString.of(ServerLibrary.NAME)));
        allGlobals.add(globals);
        return globals;
    }

    private void invoke(ScriptRun run, int keys) {
        LuaCall frame = lua.begin();
        frame.push(run.script.body());
        LuaTable keyTable = pushWords(frame, run.request, FIRST_KEY, keys);
        LuaTable argumentTable =
                pushWords(
                        frame,
                        run.request,
                        FIRST_KEY + keys,
                        run.request.count() - FIRST_KEY - keys);
        if (run.script.kind() == Script.ScriptKind.SCRIPT) {
            defineArguments(keyTable, argumentTable);
            frame.setCount(1);
        }
        if (frame.tryInvoke(1)) {
            new LuaToReply(run, lua.meter(), memory.maxBytes()).writeResult(frame.get(1));
        } else if (run.isKilled()) {
            // The script's first write was refused before any poll had seen the kill.
            throw new ScriptStoppedException(run.killMessage());
        } else {
            LuaToReply.error(run, frame.get(1), errorPosition());
        }
    }

    private static LuaTable pushWords(LuaCall frame, Request request, int first, int count) {
        Meter meter = frame.meter();
        LuaTable words = new LuaTable(meter, count, 0);
        frame.push(words);
        for (int i = 0; i < count; i++) {
            int offset = request.offset(first + i);
            int end = offset + request.length(first + i);
            words.setInArray(i + 1, LuaString.copyOf(meter, request.data(), offset, end));
        }
        return words;
    }

    private void defineArguments(@Nullable LuaTable keys, @Nullable LuaTable arguments) {
        sandbox.globals().define(keysGlobal, keys);
        sandbox.globals().define(argumentsGlobal, arguments);
    }

    private String errorPosition() {
        Lua.SourceLine at = lua.errorLine();
        return at == null ? "" : " script: on " + at.source() + ":" + at.line() + ".";
    }

    private void visitRoots(Census census) {
        allGlobals.forEach(census::visit);
        kept.keySet().forEach(script -> census.visit(script.body()));
    }
}
