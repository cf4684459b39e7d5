package dev.olivine.lua.library;

import dev.olivine.lua.library.PatternItem.MatchStep;
import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.value.Numerals;
import dev.olivine.lua.vm.LuaCall;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * Finds the matches of one pattern in one string, by backtracking. It recurses once for each
 * repetition in the pattern, of which {@link LuaPattern} allows only so many.
 */
final class PatternMatcher {
    private static final int NO_MATCH = -1;
    private static final int[] NO_BOUNDS = {};

    private final Meter meter;
    private final LuaString text;
    private final byte[] subject;
    private final LuaPattern pattern;

    /** Each capture's start, then its end. */
    private final int[] bounds;

    private int start;
    private int end;

    PatternMatcher(LuaString text, LuaPattern pattern, Meter meter) {
        this.meter = meter;
        this.text = text;
        this.subject = text.bytes();
        this.pattern = pattern;
        bounds = pattern.captures() == 0 ? NO_BOUNDS : new int[2 * pattern.captures()];
    }

    /** Looks for the first match from an offset on or, if it is anchored, just there. */
    boolean find(int from, boolean isAnchored) {
        PatternItem first = pattern.first();
        boolean[] firstBytes = isAnchored ? null : first.firstBytes;
        for (int offset = from; offset <= (isAnchored ? from : subject.length); offset++) {
            if (firstBytes != null) {
                offset = ByteClasses.skip(subject, offset, firstBytes, false, meter);
            }
            int matched = match(offset, first);
            if (matched != NO_MATCH) {
                start = offset;
                end = matched;
                return true;
            }
        }
        return false;
    }

    int start() {
        return start;
    }

    int end() {
        return end;
    }

    /** Returns where to look for the next match, which is one byte on after an empty one. */
    int resumption() {
        return Math.max(end, start + 1);
    }

    /** Pushes the captures and returns their number. With none, the whole match counts as one. */
    int pushCaptures(LuaCall call) {
        int count = Math.max(1, pattern.captures());
        for (int i = 0; i < count; i++) {
            call.push(capture(i));
        }
        return count;
    }

    /** Returns a capture, counted from 0. */
    Object capture(int index) {
        return isPosition(index)
                ? Double.valueOf(bounds[2 * index] + 1)
                : text.slice(startOf(index), endOf(index), meter);
    }

    void addMatch(LuaBuffer out) {
        add(out, start, end);
    }

    void addCapture(LuaBuffer out, int index) {
        if (isPosition(index)) {
            byte[] digits = Numerals.formatWhole(bounds[2 * index] + 1L);
            out.add(digits, 0, digits.length);
        } else {
            add(out, startOf(index), endOf(index));
        }
    }

    private void add(LuaBuffer out, int from, int to) {
        meter.spend((to - from) / Blocks.COPIED_BYTES_PER_STEP);
        out.add(subject, from, to);
    }

    /** Returns whether a capture is "()". Throws if the pattern has no such capture. */
    private boolean isPosition(int index) {
        if (index > 0 && index >= pattern.captures()) {
            throw LuaError.of("invalid capture index");
        } else if (pattern.isUnfinished(index)) {
            throw LuaError.of("unfinished capture");
        }
        return pattern.isPositional(index);
    }

    private int startOf(int capture) {
        return bounds.length == 0 ? start : bounds[2 * capture];
    }

    private int endOf(int capture) {
        return bounds.length == 0 ? end : bounds[2 * capture + 1];
    }

    /** Matches an item and all after it, and returns where that match ends. */
    private int match(int from, PatternItem first) {
        int offset = from;
        for (PatternItem item = first; offset != NO_MATCH; item = item.next) {
            meter.spend(1);
            switch (item.step) {
                case ONE -> offset = isIn(item.set, offset) ? offset + 1 : NO_MATCH;
                case BOUND -> bounds[item.operand] = offset;
                case OPTIONAL -> {
                    int matched = isIn(item.set, offset) ? match(offset + 1, item.next) : NO_MATCH;
                    if (matched != NO_MATCH) {
                        return matched;
                    }
                }
                case LONGEST_RUN -> {
                    return matchLongest(offset, item);
                }
                case SHORTEST_RUN -> {
                    return matchShortest(offset, item);
                }
                case BALANCED -> offset = afterBalanced(offset, item.operand);
                case FRONTIER -> offset = isFrontier(item.set, offset) ? offset : NO_MATCH;
                case BACK_REFERENCE -> offset = afterRepeated(offset, item.operand);
                case END_OF_SUBJECT -> offset = offset == subject.length ? offset : NO_MATCH;
                case MALFORMED -> throw pattern.mistake();
                case END -> {
                    return offset;
                }
            }
        }
        return NO_MATCH;
    }

    @SuppressWarnings("ReferenceEquality")
    private int matchLongest(int from, PatternItem run) {
        int longest =
                run.set == ByteClasses.ANY
                        ? subject.length
                        : ByteClasses.skip(subject, from, run.set, true, meter);
        if (run.next.step == MatchStep.END) {
            return longest;
        }
        boolean[] following = run.next.firstBytes;
        for (int offset = longest; offset >= from; offset--) {
            int matched = matchIfItCanStart(offset, run.next, following);
            if (matched != NO_MATCH) {
                return matched;
            }
        }
        return NO_MATCH;
    }

    private int matchShortest(int from, PatternItem run) {
        boolean[] following = run.next.firstBytes;
        for (int offset = from; ; offset++) {
            int matched = matchIfItCanStart(offset, run.next, following);
            if (matched != NO_MATCH || !isIn(run.set, offset)) {
                return matched;
            }
        }
    }

    private int matchIfItCanStart(int offset, PatternItem item, boolean @Nullable [] firstBytes) {
        if (firstBytes == null || isIn(firstBytes, offset)) {
            return match(offset, item);
        }
        spendOnByte(offset);
        return NO_MATCH;
    }

    private int afterBalanced(int from, int pair) {
        byte opener = (byte) (pair >>> Byte.SIZE);
        byte closer = (byte) pair;
        if (from == subject.length || subject[from] != opener) {
            return NO_MATCH;
        }
        int level = 1;
        int offset = from + 1;
        for (; level > 0 && offset < subject.length; offset++) {
            spendOnByte(offset);
            level += subject[offset] == closer ? -1 : subject[offset] == opener ? 1 : 0;
        }
        return level == 0 ? offset : NO_MATCH;
    }

    /** A NUL stands beyond either end of the string. */
    private boolean isFrontier(boolean[] set, int offset) {
        return !set[offset == 0 ? 0 : text.at(offset - 1)] && set[text.at(offset)];
    }

    private int afterRepeated(int offset, int bound) {
        int from = bounds[bound];
        int count = bounds[bound + 1] - from;
        if (pattern.isPositional(bound / 2) || count > subject.length - offset) {
            return NO_MATCH;
        }
        meter.spend(count / Blocks.COPIED_BYTES_PER_STEP);
        return Arrays.equals(subject, from, from + count, subject, offset, offset + count)
                ? offset + count
                : NO_MATCH;
    }

    private boolean isIn(boolean[] set, int offset) {
        return offset < subject.length && set[subject[offset] & 0xFF];
    }

    private void spendOnByte(int offset) {
        if ((offset & Blocks.SCANNED_BYTES_PER_STEP - 1) == 0) {
            meter.spend(1);
        }
    }
}
