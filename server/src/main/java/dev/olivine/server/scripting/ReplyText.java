package dev.olivine.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.LuaType;
import dev.olivine.lua.value.Numerals;

import org.jspecify.annotations.Nullable;

/** Turns Lua's values into the text of errors and statuses. */
final class ReplyText {
    private static final int MAX_BYTES = 1 << 20;

    private ReplyText() {}

    /** Returns whether a value is a string or a number, either of which Lua takes for text. */
    static boolean isText(@Nullable Object value) {
        return value instanceof LuaString || value instanceof Double;
    }

    /**
     * Returns the start of a string, a number or boolean as text, or the type of any other value.
     */
    static String of(@Nullable Object value) {
        return switch (value) {
            case LuaString text -> text.toString(MAX_BYTES);
            case Double number -> new String(Numerals.format(number), ISO_8859_1);
            case Boolean flag -> flag.toString();
            case null, default -> LuaType.of(value).toString();
        };
    }

    /** Like {@link #of}, but cuts at the first NUL and drops trailing newlines, as Valkey does. */
    static String line(@Nullable Object value) {
        String text = of(value);
        int end = text.indexOf(0) < 0 ? text.length() : text.indexOf(0);
        while (end > 0 && (text.charAt(end - 1) == '\r' || text.charAt(end - 1) == '\n')) {
            end--;
        }
        return text.substring(0, end);
    }

    /** Returns a value that a script has raised as the text of an error reply, with its code. */
    static String ofError(@Nullable Object error) {
        if (error instanceof LuaTable table) {
            Object message = table.get(ReplyTags.ERROR);
            return isText(message) ? line(message) : "ERR unknown error";
        }
        return "ERR " + line(error);
    }
}
