package dev.olivine.server.scripting.lua;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/**
 * Matches one of Lua 5.1's patterns against one string, by backtracking. Lua's own matcher recurses
 * without a limit, and cannot be stopped.
 */
final class PatternMatcher {
    static final int NO_MATCH = -1;

    private static final int MAX_CAPTURES = 32;
    private static final int MAX_DEPTH = 200;
    private static final int CHECK_EVERY_STEPS = 1 << 16;

    // Special values for a capture's end offset.
    private static final int OPEN = -1;
    private static final int POSITION = -2;

    private final Lua lua;
    private final MemorySegment subject;
    private final int length;
    private final PatternItems pattern;

    /** Each capture's start, then its end. */
    private int[] bounds = new int[4];

    private int captures;
    private long steps;

    PatternMatcher(Lua lua, MemorySegment subject, MemorySegment pattern) {
        this.lua = lua;
        this.subject = subject;
        this.length = (int) subject.byteSize();
        this.pattern = new PatternItems(pattern);
    }

    boolean isAnchored() {
        return pattern.at(0) == '^';
    }

    /** Where a match that starts at an offset ends, given where the pattern's first item is. */
    int matchAt(int offset, int item) {
        captures = 0;
        return match(offset, item, 0);
    }

    /** Pushes the captures and returns their number. With none, the whole match counts as one. */
    int pushCaptures(int start, int end) {
        int count = Math.max(captures, 1);
        lua.reserve(count);
        for (int i = 0; i < count; i++) {
            pushCapture(i, start, end);
        }
        return count;
    }

    boolean hasCaptures() {
        return captures > 0;
    }

    void pushCapture(int index, int start, int end) {
        if (index == 0 && captures == 0) {
            lua.pushBytes(subject, start, end - start);
        } else if (index >= captures) {
            throw LuaError.of("invalid capture index");
        } else if (bounds[2 * index + 1] == OPEN) {
            throw LuaError.of("unfinished capture");
        } else if (bounds[2 * index + 1] == POSITION) {
            lua.pushNumber(bounds[2 * index] + 1);
        } else {
            lua.pushBytes(subject, bounds[2 * index], bounds[2 * index + 1] - bounds[2 * index]);
        }
    }

    /** Counts work, and now and then lets the script be stopped. */
    void spend(long work) {
        steps += work;
        if (steps > CHECK_EVERY_STEPS) {
            steps = 0;
            lua.checkpoint();
        }
    }

    private int match(int from, int firstItem, int depth) {
        if (depth > MAX_DEPTH) {
            throw LuaError.of("pattern too complex");
        }
        int offset = from;
        int item = firstItem;
        while (offset != NO_MATCH && pattern.at(item) != PatternItems.END) {
            spend(1);
            int first = pattern.at(item);
            int second = pattern.at(item + 1);
            if (first == '(') {
                return open(offset, item + (second == ')' ? 2 : 1), second == ')', depth);
            } else if (first == ')') {
                return close(offset, item + 1, depth);
            } else if (first == '$' && second == PatternItems.END) {
                return offset == length ? offset : NO_MATCH;
            } else if (first == '%' && second == 'b') {
                offset = balanced(offset, item + 2);
                item += 4;
            } else if (first == '%' && second == 'f') {
                offset = isFrontier(offset, item + 2) ? offset : NO_MATCH;
                item = pattern.end(item + 2);
            } else if (first == '%' && second >= '0' && second <= '9') {
                offset = repeated(offset, second - '1');
                item += 2;
            } else {
                int end = pattern.end(item);
                if (pattern.isQuantifier(end)) {
                    int matched = quantified(offset, item, end, depth);
                    if (matched != NO_MATCH || pattern.at(end) != '?') {
                        return matched;
                    }
                    item = end + 1;
                } else {
                    offset = accepts(offset, item, end) ? offset + 1 : NO_MATCH;
                    item = end;
                }
            }
        }
        return offset;
    }

    /** Matches an item that repeats and all after it. For '?', it tries only with the item. */
    private int quantified(int offset, int item, int end, int depth) {
        int quantifier = pattern.at(end);
        int most = offset;
        if (quantifier == '-') {
            int matched = match(most, end + 1, depth + 1);
            while (matched == NO_MATCH && accepts(most, item, end)) {
                matched = match(++most, end + 1, depth + 1);
            }
            return matched;
        }
        while ((quantifier != '?' || most == offset) && accepts(most, item, end)) {
            most++;
        }
        for (int least = quantifier == '*' ? offset : offset + 1; most >= least; most--) {
            int matched = match(most, end + 1, depth + 1);
            if (matched != NO_MATCH) {
                return matched;
            }
        }
        return NO_MATCH;
    }

    private int open(int offset, int item, boolean position, int depth) {
        if (captures == MAX_CAPTURES) {
            throw LuaError.of("too many captures");
        } else if (2 * captures == bounds.length) {
            bounds = Arrays.copyOf(bounds, 2 * bounds.length);
        }
        bounds[2 * captures] = offset;
        bounds[2 * captures + 1] = position ? POSITION : OPEN;
        captures++;
        int matched = match(offset, item, depth + 1);
        captures -= matched == NO_MATCH ? 1 : 0;
        return matched;
    }

    private int close(int offset, int item, int depth) {
        for (int end = 2 * captures - 1; end > 0; end -= 2) {
            if (bounds[end] == OPEN) {
                bounds[end] = offset;
                int matched = match(offset, item, depth + 1);
                bounds[end] = matched == NO_MATCH ? OPEN : offset;
                return matched;
            }
        }
        throw LuaError.of("invalid pattern capture");
    }

    private int balanced(int offset, int item) {
        int opener = pattern.at(item);
        if (opener == PatternItems.END || pattern.at(item + 1) == PatternItems.END) {
            throw LuaError.of("unbalanced pattern");
        } else if (at(offset) != opener) {
            return NO_MATCH;
        }
        int level = 1;
        int next = offset + 1;
        for (; level > 0 && next < length; next++) {
            level += at(next) == pattern.at(item + 1) ? -1 : at(next) == opener ? 1 : 0;
        }
        spend(next - offset);
        return level == 0 ? next : NO_MATCH;
    }

    private boolean isFrontier(int offset, int item) {
        if (pattern.at(item) != '[') {
            throw LuaError.of("missing '[' after '%f' in pattern");
        }
        int end = pattern.end(item);
        spend(end - item);
        return !pattern.accepts(item, end, at(offset - 1))
                && pattern.accepts(item, end, at(offset));
    }

    private int repeated(int offset, int capture) {
        if (capture < 0 || capture >= captures || bounds[2 * capture + 1] == OPEN) {
            throw LuaError.of("invalid capture index");
        }
        int start = bounds[2 * capture];
        int count = bounds[2 * capture + 1] - start;
        if (count < 0 || count > length - offset) {
            return NO_MATCH;
        }
        spend(count);
        return MemorySegment.mismatch(
                                subject, start, start + count, subject, offset, offset + count)
                        < 0
                ? offset + count
                : NO_MATCH;
    }

    private boolean accepts(int offset, int item, int end) {
        spend(end - item);
        return offset < length && pattern.accepts(item, end, at(offset));
    }

    /** Returns the byte at an offset, or NUL beyond either end of the string. */
    private int at(int offset) {
        return offset >= 0 && offset < length ? subject.get(JAVA_BYTE, offset) & 0xFF : 0;
    }
}
