package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Values;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

/** Turns what a script returns into its reply. No metamethod is called. */
final class LuaToReply {
    private static final int MAX_DEPTH = 256;
    private static final int COPIED_BYTES_PER_STEP = 64;
    private static final String TOO_DEEP = "reached lua stack limit";

    private final ScriptRun run;
    private final Meter meter;
    private final Reply reply;

    /** The size that the client's buffer may reach. */
    private final long maxSize;

    private int depth;

    /**
     * Stays set once the depth limit is hit, or a table that holds itself twice would take 2^256
     * steps.
     */
    private boolean tooDeep;

    LuaToReply(ScriptRun run, Meter meter, long maxBytes) {
        this.run = run;
        this.meter = meter;
        this.reply = run.call.reply();
        this.maxSize = reply.size() + Math.min(maxBytes, Integer.MAX_VALUE);
    }

    /** Replies with an error, and counts it in the statistics unless a command has done so. */
    static void error(ScriptRun run, @Nullable Object error, String suffix) {
        String text = ReplyText.ofError(error) + suffix;
        if (error instanceof LuaTable table && Values.isTrue(table.get(ReplyTags.COUNTED))) {
            run.call.reply().error(text);
        } else {
            run.host.fail(text);
        }
    }

    /** Writes the reply, or throws a {@link LuaError} once part of it is written. */
    void writeResult(@Nullable Object value) {
        try {
            write(value);
        } catch (StackOverflowError e) {
            // An embedding program's thread may have too little stack even for the stated depth.
            throw LuaError.plain(TOO_DEEP);
        }
    }

    @SuppressWarnings("IfChainToSwitch") // A switch on types is slower until it is fully compiled.
    private void write(@Nullable Object value) {
        int start = reply.size();
        if (value instanceof LuaString text) {
            reply.bulk(text.bytes());
        } else if (value instanceof Double number) {
            reply.integer(truncate(number));
        } else if (value instanceof LuaTable table) {
            table(table);
        } else if (value instanceof Boolean flag) {
            bool(flag);
        } else {
            reply.nil();
        }
        // The same string or table may appear many times, so the reply can be far larger than Lua's
        // memory.
        if (reply.overflowed() || reply.size() > maxSize) {
            throw LuaError.plain("not enough memory for the script's reply");
        }
        meter.spend(1 + (reply.size() - start) / COPIED_BYTES_PER_STEP);
    }

    /** Casts to a long. A number out of range becomes Long.MIN_VALUE, as in Valkey on x86. */
    private static long truncate(double number) {
        return Math.abs(number) < 0x1p63 ? (long) number : Long.MIN_VALUE;
    }

    private void bool(boolean value) {
        if (run.protocol == 3 && reply.version() == 3) {
            encoded(value ? "#t\r\n" : "#f\r\n");
        } else if (run.protocol == 3 || value) {
            reply.flag(value);
        } else {
            reply.nil();
        }
    }

    private void table(LuaTable table) {
        tooDeep = tooDeep || depth == MAX_DEPTH;
        if (tooDeep) {
            run.host.fail("ERR " + TOO_DEEP);
            return;
        }
        depth++;
        if (!table.mayHaveFields() || !tryTagged(table)) {
            array(table);
        }
        depth--;
    }

    /** Writes a table that has one of the {@link ReplyTags}, or else returns false. */
    private boolean tryTagged(LuaTable table) {
        if (table.get(ReplyTags.ERROR) instanceof LuaString) {
            error(run, table, "");
        } else if (table.get(ReplyTags.STATUS) instanceof LuaString text) {
            reply.status(ReplyText.line(text));
        } else if (table.get(ReplyTags.DOUBLE) instanceof Double number) {
            real(number);
        } else if (table.get(ReplyTags.BIG_NUMBER) instanceof LuaString digits) {
            bigNumber(digits);
        } else if (table.get(ReplyTags.VERBATIM) instanceof LuaTable fields
                && fields.get(ReplyTags.FORMAT) instanceof LuaString format
                && fields.get(ReplyTags.STRING) instanceof LuaString text) {
            String header =
                    "=%d\r\n%-3s:".formatted(text.length() + "txt:".length(), format.toString(3));
            text(header, text);
        } else if (table.get(ReplyTags.MAP) instanceof LuaTable entries) {
            keyed(entries, true);
        } else if (table.get(ReplyTags.SET) instanceof LuaTable members) {
            keyed(members, false);
        } else {
            return false;
        }
        return true;
    }

    private void array(LuaTable table) {
        // As in Valkey, the array ends at its first nil.
        int count = 0;
        while (table.get(count + 1) != null) {
            count++;
        }
        reply.array(count);
        for (int item = 1; item <= count; item++) {
            write(table.get(item));
        }
    }

    private void keyed(LuaTable table, boolean isMap) {
        int count = 0;
        for (int at = table.next(0); at != 0; at = table.next(at)) {
            count++;
        }
        if (isMap) {
            reply.map(count);
        } else {
            reply.set(count);
        }
        for (int at = table.next(0); at != 0; at = table.next(at)) {
            write(table.keyAt(at));
            if (isMap) {
                write(table.valueAt(at));
            }
        }
    }

    private void real(double number) {
        if (Double.isNaN(number)) {
            text(",", LuaString.of("nan"));
        } else {
            reply.score(number);
        }
    }

    private void bigNumber(LuaString digits) {
        text("(", digits);
        // The script chose the text, which must not end its line early.
        byte[] written = reply.buffer();
        int end = reply.size() - "\r\n".length();
        for (int at = end - digits.length(); at < end && !reply.overflowed(); at++) {
            written[at] = written[at] == '\r' || written[at] == '\n' ? (byte) ' ' : written[at];
        }
    }

    /** Writes a RESP3 type that RESP2 represents as a bulk string. */
    private void text(String resp3Prefix, LuaString text) {
        if (reply.version() == 3) {
            encoded(resp3Prefix);
            reply.encoded(text.bytes(), 0, text.length());
            encoded("\r\n");
        } else {
            reply.bulk(text.bytes());
        }
    }

    private void encoded(String text) {
        reply.encoded(text.getBytes(ISO_8859_1), 0, text.length());
    }
}
