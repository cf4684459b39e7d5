package dev.olivine.lua.codec;

import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.vm.LuaCall;

import java.util.List;

/** One of cjson's settings. Each is a number; for a switch, the place of its word in a list. */
enum JsonOption {
    CONVERT_SPARSE(0, 0, 1),
    SPARSE_RATIO(2, 0, Integer.MAX_VALUE),
    SPARSE_SAFE(10, 0, Integer.MAX_VALUE),
    ENCODE_DEPTH(1000, 1, Integer.MAX_VALUE),
    DECODE_DEPTH(1000, 1, Integer.MAX_VALUE),
    PRECISION(14, 1, 14),

    /** It only tunes the C library's speed, so it is remembered and nothing more. */
    KEEP_BUFFER(1, 0, 1),

    ENCODE_INVALID(0, 0, 2),
    DECODE_INVALID(1, 0, 1),

    /** Gives each decoded array a metatable that says so, so that an empty one stays an array. */
    MARK_ARRAYS(0, 0, 1);

    static final int OFF = 0;
    static final int ON = 1;
    static final int AS_NULL = 2;

    private static final int MAX_SHOWN_BYTES = 100;
    private static final List<String> WORDS = List.of("off", "on", "null");
    private static final LuaString NULL_WORD = LuaString.of("null");

    final int initial;
    private final int least;
    private final int most;

    JsonOption(int initial, int least, int most) {
        this.initial = initial;
        this.least = least;
        this.most = most;
    }

    /** Reads a new value from an argument. */
    int parse(LuaCall call, int index) {
        if (!isSwitch()) {
            int value = call.integer(index);
            if (value < least || value > most) {
                throw LuaError.argument(1, "expected integer between " + least + " and " + most);
            }
            return value;
        } else if (call.get(index) instanceof Boolean truth) {
            return truth ? ON : OFF;
        }
        LuaString text = call.string(index);
        String word = text.length() > MAX_SHOWN_BYTES ? "..." : text.toString();
        int value = WORDS.indexOf(word);
        if (value < 0 || value > most) {
            throw LuaError.argument(index, "invalid option '" + word + "'");
        }
        return value;
    }

    /** Returns a value as a script sees it. */
    Object show(int value) {
        if (!isSwitch()) {
            return (double) value;
        }
        return value == AS_NULL ? NULL_WORD : Boolean.valueOf(value == ON);
    }

    private boolean isSwitch() {
        return most < WORDS.size();
    }
}
