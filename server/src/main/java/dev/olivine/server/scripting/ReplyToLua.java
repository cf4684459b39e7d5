package dev.olivine.server.scripting;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.protocol.Doubles;

import org.jspecify.annotations.Nullable;

/**
 * Turns a command's reply into a Lua value. A table is among the call's values while it is filled,
 * so that its memory counts as live.
 */
final class ReplyToLua {
    private static final int FORMAT_BYTES = "txt".length();
    private static final int CRLF_BYTES = 2;

    private final LuaCall call;
    private final Meter meter;
    private final byte[] reply;
    private int at;

    private ReplyToLua(LuaCall call, byte[] reply, int start) {
        this.call = call;
        this.meter = call.meter();
        this.reply = reply;
        this.at = start;
    }

    /** Pushes the one whole reply that starts at an offset. */
    static void push(LuaCall call, byte[] reply, int start) {
        // Each branch has its own reader, so that the JVM need not allocate the first.
        if (reply[start] == ':') {
            call.push((double) new ReplyToLua(call, reply, start + 1).integer());
        } else {
            call.push(new ReplyToLua(call, reply, start).next());
        }
    }

    private @Nullable Object next() {
        byte type = reply[at++];
        return switch (type) {
            case '$' -> bulk((int) integer());
            case ':' -> Double.valueOf((double) integer());
            case '*' -> array((int) integer());
            case '+' -> ReplyTags.tagged(meter, ReplyTags.STATUS, line());
            default -> rare(type);
        };
    }

    private @Nullable Object rare(byte type) {
        return switch (type) {
            case '%' -> ReplyTags.tagged(meter, ReplyTags.MAP, keyed((int) integer(), true));
            case '~' -> ReplyTags.tagged(meter, ReplyTags.SET, keyed((int) integer(), false));
            case '#' -> Boolean.valueOf(line().at(0) == 't');
            case '(' -> ReplyTags.tagged(meter, ReplyTags.BIG_NUMBER, line());
            case '=' -> ReplyTags.tagged(meter, ReplyTags.VERBATIM, verbatim((int) integer()));
            case '_' -> {
                at += CRLF_BYTES;
                yield null;
            }
            case ',' -> {
                byte[] digits = line().bytes();
                yield ReplyTags.tagged(
                        meter, ReplyTags.DOUBLE, Doubles.parse(digits, 0, digits.length));
            }
            case '-' -> {
                LuaTable error = ReplyTags.tagged(meter, ReplyTags.ERROR, line());
                error.define(ReplyTags.COUNTED, true);
                yield error;
            }
            default -> throw new IllegalStateException("a reply of the type " + (char) type);
        };
    }

    /** Reads the rest of a line as a number. The server wrote it, so it needs no checks. */
    private long integer() {
        boolean isNegative = reply[at] == '-';
        int end = isNegative ? at + 1 : at;
        long value = 0;
        for (; reply[end] != '\r'; end++) {
            value = 10 * value + reply[end] - '0';
        }
        at = end + CRLF_BYTES;
        return isNegative ? -value : value;
    }

    private LuaString line() {
        int end = at;
        while (reply[end] != '\r') {
            end++;
        }
        return string(end - at);
    }

    private LuaString string(int length) {
        int from = at;
        at += length + CRLF_BYTES;
        return LuaString.copyOf(meter, reply, from, from + length);
    }

    private Object bulk(int length) {
        return length < 0 ? false : string(length);
    }

    private Object array(int count) {
        if (count < 0) {
            return false;
        }
        LuaTable items = new LuaTable(meter, count, 0);
        call.push(items);
        for (int item = 1; item <= count; item++) {
            items.setInArray(item, next());
        }
        call.setCount(call.count() - 1);
        return items;
    }

    private LuaTable keyed(int count, boolean isMap) {
        LuaTable entries = new LuaTable(meter);
        call.push(entries);
        for (int i = 0; i < count; i++) {
            Object key = next();
            entries.set(key, isMap ? next() : true);
        }
        call.setCount(call.count() - 1);
        return entries;
    }

    private LuaTable verbatim(int length) {
        LuaString format = LuaString.copyOf(meter, reply, at, at + FORMAT_BYTES);
        at += FORMAT_BYTES + 1;
        LuaTable fields =
                ReplyTags.tagged(meter, ReplyTags.STRING, string(length - FORMAT_BYTES - 1));
        fields.define(ReplyTags.FORMAT, format);
        return fields;
    }
}
