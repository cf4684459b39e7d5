package dev.olivine.server.scripting.lua;

import static dev.olivine.server.scripting.lua.PatternMatcher.NO_MATCH;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/** string.find, match, gmatch and gsub, on a {@link PatternMatcher}. */
final class PatternFunctions {
    private static final int REPLACEMENT = 3;

    /** The kept function that indexes a table, metamethods and all. */
    private final int index;

    private final LuaFunction nextMatch = PatternFunctions::nextMatch;

    PatternFunctions(int index) {
        this.index = index;
    }

    void replace(Lua lua) {
        lua.get(LuaCApi.GLOBALS, "string");
        lua.define("find", self -> search(self, true));
        lua.define("match", self -> search(self, false));
        lua.define("gmatch", this::matches);
        lua.define("gfind", this::matches);
        lua.define("gsub", this::substitute);
        lua.pop(1);
    }

    private static int search(Lua lua, boolean positions) {
        MemorySegment subject = LuaArguments.view(lua, 1);
        MemorySegment pattern = LuaArguments.view(lua, 2);
        long given = LuaArguments.integer(lua, 3, 1);
        int length = (int) subject.byteSize();
        int from = Math.clamp(given < 0 ? length + given : given - 1, 0, length);
        PatternMatcher matcher = new PatternMatcher(lua, subject, pattern);
        boolean plain = positions && (lua.toBoolean(4) || isLiteral(pattern));
        boolean anchored = !plain && matcher.isAnchored();
        for (int start = from; start <= (anchored ? from : length); start++) {
            int end =
                    plain
                            ? literalAt(subject, start, pattern, matcher)
                            : matcher.matchAt(start, anchored ? 1 : 0);
            if (end != NO_MATCH && !positions) {
                return matcher.pushCaptures(start, end);
            } else if (end != NO_MATCH) {
                lua.pushNumber(start + 1);
                lua.pushNumber(end);
                return 2 + (matcher.hasCaptures() ? matcher.pushCaptures(start, end) : 0);
            }
        }
        lua.pushNil();
        return 1;
    }

    private static boolean isLiteral(MemorySegment pattern) {
        PatternItems items = new PatternItems(pattern);
        for (int i = 0; items.at(i) != PatternItems.END; i++) {
            if ("^$*+?.([%-".indexOf(items.at(i)) >= 0) {
                return false;
            }
        }
        return true;
    }

    private static int literalAt(
            MemorySegment subject, int start, MemorySegment wanted, PatternMatcher meter) {
        long count = wanted.byteSize();
        if (count > subject.byteSize() - start
                || (count > 0 && subject.get(JAVA_BYTE, start) != wanted.get(JAVA_BYTE, 0))) {
            return NO_MATCH;
        }
        meter.spend(count);
        return MemorySegment.mismatch(subject, start, start + count, wanted, 0, count) < 0
                ? start + (int) count
                : NO_MATCH;
    }

    private int matches(Lua lua) {
        var _ = LuaArguments.view(lua, 1);
        var _ = LuaArguments.view(lua, 2);
        lua.setTop(2);
        lua.pushNumber(0);
        lua.pushFunction(nextMatch, 3);
        return 1;
    }

    private static int nextMatch(Lua lua) {
        MemorySegment subject = lua.view(Lua.upvalue(1));
        PatternMatcher matcher = new PatternMatcher(lua, subject, lua.view(Lua.upvalue(2)));
        for (int start = (int) lua.toNumber(Lua.upvalue(3)); start <= subject.byteSize(); start++) {
            int end = matcher.matchAt(start, 0);
            if (end != NO_MATCH) {
                lua.pushNumber(Math.max(end, start + 1));
                lua.replace(Lua.upvalue(3));
                return matcher.pushCaptures(start, end);
            }
        }
        return 0;
    }

    private int substitute(Lua lua) {
        MemorySegment subject = LuaArguments.view(lua, 1);
        PatternMatcher matcher = new PatternMatcher(lua, subject, LuaArguments.view(lua, 2));
        int length = (int) subject.byteSize();
        int most = LuaArguments.integer(lua, 4, length + 1);
        LuaType kind = lua.type(REPLACEMENT);
        if (!lua.isString(REPLACEMENT) && kind != LuaType.FUNCTION && kind != LuaType.TABLE) {
            throw LuaError.argument(REPLACEMENT, "string/function/table expected");
        }
        boolean anchored = matcher.isAnchored();
        int count = 0;
        int copied = 0;
        try (LuaStringBuffer result = new LuaStringBuffer(lua, length)) {
            for (int start = 0; start <= (anchored ? 0 : length) && count < most; ) {
                int end = matcher.matchAt(start, anchored ? 1 : 0);
                if (end != NO_MATCH) {
                    count++;
                    result.add(subject, copied, start - copied);
                    copied = addReplacement(lua, matcher, start, end, result) ? end : start;
                }
                start = Math.max(end, start + 1);
            }
            result.add(subject, copied, length - copied);
            result.push();
        }
        lua.pushNumber(count);
        return 2;
    }

    /** Returns false if the match stays as it is. */
    private boolean addReplacement(
            Lua lua, PatternMatcher matcher, int start, int end, LuaStringBuffer result) {
        if (lua.isString(REPLACEMENT)) {
            expand(lua, matcher, start, end, result);
            return true;
        } else if (lua.type(REPLACEMENT) == LuaType.FUNCTION) {
            lua.pushValue(REPLACEMENT);
            lua.call(matcher.pushCaptures(start, end), 1);
        } else {
            lua.pushKept(index);
            lua.pushValue(REPLACEMENT);
            matcher.pushCapture(0, start, end);
            lua.call(2, 1);
        }
        matcher.spend(1);
        if (!lua.toBoolean(-1)) {
            lua.pop(1);
            return false;
        } else if (!lua.isString(-1)) {
            throw LuaError.of("invalid replacement value (a " + lua.type(-1).title() + ")");
        }
        popInto(lua, result);
        return true;
    }

    private static void expand(
            Lua lua, PatternMatcher matcher, int start, int end, LuaStringBuffer result) {
        PatternItems template = new PatternItems(lua.view(REPLACEMENT));
        matcher.spend(1 + template.text().byteSize());
        for (int i = 0; i < template.text().byteSize(); i++) {
            boolean escaped = template.at(i) == '%';
            int c = template.at(escaped ? ++i : i);
            if (!escaped || c < '0' || c > '9') {
                result.add(c);
            } else if (c == '0') {
                result.add(lua.view(1), start, end - start);
            } else {
                matcher.pushCapture(c - '1', start, end);
                popInto(lua, result);
            }
        }
    }

    private static void popInto(Lua lua, LuaStringBuffer result) {
        MemorySegment piece = lua.view(-1);
        result.add(piece, 0, piece.byteSize());
        lua.pop(1);
    }
}
