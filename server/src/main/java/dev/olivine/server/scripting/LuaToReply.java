package dev.olivine.server.scripting;

import static dev.olivine.server.scripting.lua.LuaType.NUMBER;
import static dev.olivine.server.scripting.lua.LuaType.STRING;
import static dev.olivine.server.scripting.lua.LuaType.TABLE;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaType;
import dev.olivine.server.session.Reply;

/** Turns what a script returns into its reply. No metamethod is called. */
final class LuaToReply {
    private static final int MAX_DEPTH = 256;
    private static final int SLOTS_PER_LEVEL = 6;
    private static final int CHECK_EVERY_VALUES = 4096;

    /** Strings up to this size are copied without reserving memory. */
    private static final int MAX_UNRESERVED_BYTES = 64 * 1024;

    /** How many copies of a big number or verbatim string are made on its way into the reply. */
    private static final int TEXT_COPIES = 5;

    /** References to the field names that mark a table as something other than an array. */
    record Tags(int err, int ok, int real, int bigNumber, int verbatim, int map, int set) {
        Tags(Lua lua) {
            this(
                    lua.keep("err"),
                    lua.keep("ok"),
                    lua.keep("double"),
                    lua.keep("big_number"),
                    lua.keep("verbatim_string"),
                    lua.keep("map"),
                    lua.keep("set"));
        }
    }

    private final Lua lua;
    private final Tags tags;
    private final ScriptRun run;
    private final Reply reply;
    private final int start;
    private int depth;
    private int values;

    /**
     * Stays set once the depth limit is hit, or a table that holds itself twice would take 2^256
     * steps.
     */
    private boolean tooDeep;

    LuaToReply(Lua lua, Tags tags, ScriptRun run) {
        this.lua = lua;
        this.tags = tags;
        this.run = run;
        this.reply = run.call.reply();
        this.start = reply.size();
    }

    /**
     * Replies with an error table's text, and counts it in the error statistics if it is not yet.
     */
    static void error(Lua lua, ScriptRun run, int table, String text) {
        lua.get(table, ReplyToLua.COUNTED);
        if (lua.toBoolean(-1)) {
            run.call.reply().error(text);
        } else {
            run.host.fail(text);
        }
    }

    /**
     * Trims an error or status as Valkey does: it cuts at the first NUL and drops trailing
     * newlines.
     */
    static String line(String text) {
        int end = text.indexOf(0) < 0 ? text.length() : text.indexOf(0);
        while (end > 0 && (text.charAt(end - 1) == '\r' || text.charAt(end - 1) == '\n')) {
            end--;
        }
        return text.substring(0, end);
    }

    /** Writes the value on top of the stack, and pops it. */
    void write() {
        switch (lua.type(-1)) {
            case STRING -> reply.bulk(bytes(1));
            case NUMBER -> reply.integer(truncate(lua.toNumber(-1)));
            case BOOLEAN -> bool(lua.toBoolean(-1));
            case TABLE -> table(lua.top());
            default -> reply.nil();
        }
        lua.pop(1);
        // The same string or table may appear many times, so the reply can be far larger than Lua's
        // memory.
        if (reply.overflowed() || reply.size() - start > lua.maxBytes()) {
            throw tooLarge();
        } else if (++values % CHECK_EVERY_VALUES == 0) {
            lua.checkpoint();
        }
    }

    /** Returns the string on top of the stack, after reserving heap for this many copies of it. */
    private byte[] bytes(int copies) {
        long length = lua.length(-1);
        if (length > MAX_UNRESERVED_BYTES) {
            try {
                run.call.memory().requireForReply(copies * length);
            } catch (CommandException e) {
                throw tooLarge();
            }
        }
        return lua.toBytes(-1);
    }

    private String wholeText() {
        return new String(bytes(TEXT_COPIES), ISO_8859_1);
    }

    private static LuaError tooLarge() {
        return LuaError.plain("not enough memory for the script's reply");
    }

    /** Casts to a long. A number out of range becomes Long.MIN_VALUE, as in Valkey on x86. */
    private static long truncate(double number) {
        return Math.abs(number) < 0x1p63 ? (long) number : Long.MIN_VALUE;
    }

    private void bool(boolean value) {
        if (run.protocol == 3 && reply.version() == 3) {
            encoded(value ? "#t" : "#f");
        } else if (run.protocol == 3 || value) {
            reply.flag(value);
        } else {
            reply.nil();
        }
    }

    private void table(int table) {
        tooDeep = tooDeep || depth == MAX_DEPTH || !lua.tryReserve(SLOTS_PER_LEVEL);
        if (tooDeep) {
            run.host.fail("ERR reached lua stack limit");
            return;
        }
        depth++;
        if (has(table, tags.err(), STRING)) {
            error(lua, run, table, line(lua.toText(-1)));
        } else if (has(table, tags.ok(), STRING)) {
            reply.status(line(lua.toText(-1)));
        } else if (has(table, tags.real(), NUMBER)) {
            real(lua.toNumber(-1));
        } else if (has(table, tags.bigNumber(), STRING)) {
            text("(", wholeText().replace('\r', ' ').replace('\n', ' '));
        } else if (has(table, tags.verbatim(), TABLE) && isVerbatim()) {
            verbatim(lua.toText(-2), wholeText());
        } else if (has(table, tags.map(), TABLE)) {
            keyed(true);
        } else if (has(table, tags.set(), TABLE)) {
            keyed(false);
        } else {
            array(table);
        }
        depth--;
        lua.setTop(table);
    }

    /** Returns whether a field has this type, leaving it as the only value above the table. */
    private boolean has(int table, int tag, LuaType type) {
        lua.setTop(table);
        lua.pushKept(tag);
        lua.get(table);
        return lua.type(-1) == type;
    }

    private void array(int table) {
        // As in Valkey, the array ends at its first nil.
        int length = lua.length(table);
        int count = 0;
        for (; count < length; count++) {
            lua.get(table, count + 1);
            boolean ends = lua.isNil(-1);
            lua.pop(1);
            if (ends) {
                break;
            }
        }
        reply.array(count);
        for (int item = 1; item <= count; item++) {
            lua.get(table, item);
            write();
        }
    }

    private void keyed(boolean isMap) {
        int table = lua.top();
        int count = 0;
        for (lua.pushNil(); lua.next(table); lua.pop(1)) {
            count++;
        }
        if (isMap) {
            reply.map(count);
        } else {
            reply.set(count);
        }
        lua.pushNil();
        while (lua.next(table)) {
            lua.pushValue(-2);
            write();
            if (isMap) {
                write();
            } else {
                lua.pop(1);
            }
        }
    }

    private void real(double number) {
        if (Double.isNaN(number)) {
            text(",", "nan");
        } else {
            reply.score(number);
        }
    }

    private boolean isVerbatim() {
        lua.get(-1, "format");
        lua.get(-2, "string");
        return lua.type(-1) == STRING && lua.type(-2) == STRING;
    }

    private void verbatim(String format, String text) {
        text("=" + (text.length() + "txt:".length()) + "\r\n" + "%-3.3s:".formatted(format), text);
    }

    /** Writes a RESP3 type that RESP2 represents as a bulk string. */
    private void text(String resp3Prefix, String text) {
        if (reply.version() == 3) {
            encoded(resp3Prefix + text);
        } else {
            reply.bulk(text);
        }
    }

    private void encoded(String line) {
        byte[] bytes = (line + "\r\n").getBytes(ISO_8859_1);
        reply.encoded(bytes, 0, bytes.length);
    }
}
