package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.LuaType;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.Builtin;
import dev.olivine.lua.vm.JavaFunction;
import dev.olivine.lua.vm.LuaCall;
import dev.olivine.lua.vm.LuaFunction;
import dev.olivine.lua.vm.Metamethods;

import org.jspecify.annotations.Nullable;

/** string.find, match, gmatch and gsub. They keep the short patterns that they compiled last. */
final class PatternFunctions {
    private static final int CACHED_PATTERNS = 64;
    private static final int MAX_CACHED_BYTES = 128;
    private static final int REPLACEMENT = 3;

    /** The bytes that make a pattern more than plain text, and the NUL that ends it. */
    private static final boolean[] SPECIAL = ByteClasses.anyOf("^$*+?.([%-\0");

    private final @Nullable LuaPattern[] cache = new LuaPattern[CACHED_PATTERNS];

    void define(Definitions library) {
        library.function("find", this::find);
        library.function("gmatch", this::matches);
        library.alias("gfind", "gmatch");
        library.function("gsub", this::substitute);
        library.function("match", this::match);
    }

    private int find(LuaCall call) {
        LuaString subject = call.string(1);
        LuaString source = call.string(2);
        int from = startOffset(call, subject);
        if (Values.isTrue(call.get(4)) || isPlain(source, call.meter())) {
            int start = SubstringSearch.find(subject.bytes(), from, source.bytes(), call.meter());
            return start == SubstringSearch.NOT_FOUND
                    ? call.result(null)
                    : pushSpan(call, start, start + source.length());
        }
        LuaPattern pattern = compile(call, source, isAnchored(source));
        PatternMatcher matcher = new PatternMatcher(subject, pattern, call.meter());
        if (!matcher.find(from, isAnchored(source))) {
            return call.result(null);
        }
        return pushSpan(call, matcher.start(), matcher.end())
                + (pattern.captures() > 0 ? matcher.pushCaptures(call) : 0);
    }

    private int match(LuaCall call) {
        LuaString subject = call.string(1);
        LuaString source = call.string(2);
        int from = startOffset(call, subject);
        LuaPattern pattern = compile(call, source, isAnchored(source));
        PatternMatcher matcher = new PatternMatcher(subject, pattern, call.meter());
        return matcher.find(from, isAnchored(source))
                ? matcher.pushCaptures(call)
                : call.result(null);
    }

    /** Here a '^' is no anchor, since that would end the loop. */
    private int matches(LuaCall call) {
        LuaString subject = call.string(1);
        LuaPattern pattern = compile(call, call.string(2), false);
        Builtin next = new MatchIterator(new PatternMatcher(subject, pattern, call.meter()));
        return call.result(new JavaFunction(call.meter(), next, subject, pattern));
    }

    private int substitute(LuaCall call) {
        LuaString subject = call.string(1);
        LuaString source = call.string(2);
        int most = call.integer(4, subject.length() + 1);
        Object replacement = replacement(call);
        boolean isAnchored = isAnchored(source);
        int limit = isAnchored ? Math.min(1, most) : most;
        LuaPattern pattern = compile(call, source, isAnchored);
        PatternMatcher matcher = new PatternMatcher(subject, pattern, call.meter());
        int count = 0;
        if (limit <= 0 || !matcher.find(0, isAnchored)) {
            call.push(subject);
        } else {
            try (LuaBuffer out = new LuaBuffer(call.meter(), subject.length())) {
                int copied = 0;
                do {
                    out.add(subject.bytes(), copied, matcher.start());
                    addReplacement(call, matcher, replacement, out);
                    copied = matcher.end();
                } while (++count < limit && matcher.find(matcher.resumption(), false));
                out.add(subject.bytes(), copied, subject.length());
                call.push(out.build());
            }
        }
        call.push(count);
        return 2;
    }

    private static Object replacement(LuaCall call) {
        Object given = call.get(REPLACEMENT);
        Object usable =
                given instanceof LuaFunction || given instanceof LuaTable
                        ? given
                        : Values.toText(given, call.meter());
        if (usable == null) {
            throw LuaError.argument(REPLACEMENT, "string/function/table expected");
        }
        return usable;
    }

    private static void addReplacement(
            LuaCall call, PatternMatcher matcher, Object replacement, LuaBuffer out) {
        if (replacement instanceof LuaString template) {
            expand(template, matcher, out, call.meter());
            return;
        }
        Object value;
        if (replacement instanceof LuaTable) {
            value = Metamethods.index(call, replacement, matcher.capture(0));
        } else {
            call.push(replacement);
            int function = call.count();
            matcher.pushCaptures(call);
            value = call.invokeForValue(function);
        }
        LuaString text = Values.toText(value, call.meter());
        if (text != null) {
            call.meter().spend(text.length() / Blocks.COPIED_BYTES_PER_STEP);
            out.add(text);
        } else if (Values.isTrue(value)) {
            throw LuaError.of("invalid replacement value (a " + LuaType.of(value) + ")");
        } else {
            matcher.addMatch(out);
        }
    }

    private static void expand(
            LuaString template, PatternMatcher matcher, LuaBuffer out, Meter meter) {
        for (int i = 0; i < template.length(); i++) {
            meter.spend(1);
            boolean isEscaped = template.at(i) == '%';
            int c = template.at(isEscaped ? ++i : i);
            if (!isEscaped || c < '0' || c > '9') {
                out.add(c);
            } else if (c == '0') {
                matcher.addMatch(out);
            } else {
                matcher.addCapture(out, c - '1');
            }
        }
    }

    /** Returns a compiled pattern. It is pushed too, so that a census counts it. */
    private LuaPattern compile(LuaCall call, LuaString source, boolean isAnchored) {
        int start = isAnchored ? 1 : 0;
        LuaPattern pattern;
        if (source.length() > MAX_CACHED_BYTES) {
            pattern = new LuaPattern(source, start, call.meter());
        } else {
            int slot = source.hashCode() & CACHED_PATTERNS - 1;
            pattern = cache[slot];
            if (pattern == null || !pattern.isCompiledFrom(source, start)) {
                pattern = new LuaPattern(source, start, call.meter());
                cache[slot] = pattern;
            }
        }
        call.push(pattern);
        return pattern;
    }

    private static boolean isAnchored(LuaString source) {
        return source.at(0) == '^';
    }

    private static boolean isPlain(LuaString source, Meter meter) {
        return source.at(ByteClasses.skip(source.bytes(), 0, SPECIAL, false, meter)) == 0;
    }

    private static int startOffset(LuaCall call, LuaString subject) {
        int length = subject.length();
        return call.isNil(3)
                ? 0
                : Math.clamp(StringLibrary.position(call, 3, length) - 1, 0, length);
    }

    private static int pushSpan(LuaCall call, int start, int end) {
        call.push(start + 1);
        call.push(end);
        return 2;
    }

    /** The function that gmatch returns. */
    private static final class MatchIterator implements Builtin {
        private final PatternMatcher matcher;
        private int from;

        MatchIterator(PatternMatcher matcher) {
            this.matcher = matcher;
        }

        @Override
        public int call(LuaCall call) {
            if (!matcher.find(from, false)) {
                return 0;
            }
            from = matcher.resumption();
            return matcher.pushCaptures(call);
        }
    }
}
