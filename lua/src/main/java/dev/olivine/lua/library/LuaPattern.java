package dev.olivine.lua.library;

import dev.olivine.lua.library.PatternItem.MatchStep;
import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.HeapObject;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.Meter;

import java.util.Arrays;

/**
 * One of Lua 5.1's patterns, compiled to a list of items whose sets are tables.
 *
 * <p>A pattern has no alternatives, so its text alone says which capture a parenthesis belongs to.
 * A match therefore only overwrites the captures' bounds, and has none to undo when it backtracks.
 */
final class LuaPattern extends HeapObject {
    private static final int MAX_CAPTURES = 32;

    /** Bounds the matcher's recursion. */
    private static final int MAX_REPETITIONS_AND_PARENTHESES = 200;

    private static final int ITEM_BYTES = 32;
    private static final int SET_BYTES = 16 + ByteClasses.SIZE;

    /** In Lua 5.1, a NUL ends a pattern. */
    private static final int END = 0;

    private final LuaString text;
    private final int start;
    private final Meter meter;

    /** Stands before the first item. */
    private final PatternItem head = new PatternItem(MatchStep.END, ByteClasses.ANY, 0);

    private PatternItem last = head;

    /** The items up to this one know their first bytes. */
    private PatternItem lastDecided = head;

    private long bytes;
    private int position;
    private int nesting;
    private int captures;

    /** Has a bit for each capture that is not closed. */
    private int unfinished;

    /** Has a bit for each capture that is "()". */
    private int positional;

    private String mistake = "";

    /** Compiles a pattern from an offset on, which lets the caller step over an anchor. */
    LuaPattern(LuaString text, int start, Meter meter) {
        this.text = text;
        this.start = start;
        this.meter = meter;
        position = start;
        try {
            while (text.at(position) != END) {
                readItem();
            }
            add(MatchStep.END, ByteClasses.ANY, 0);
        } catch (MalformedPatternException e) {
            mistake = e.problem;
            add(MatchStep.MALFORMED, ByteClasses.ANY, 0);
        } finally {
            meter.release(bytes);
        }
    }

    boolean isCompiledFrom(LuaString source, int offset) {
        return start == offset && text.isEqual(source, meter);
    }

    PatternItem first() {
        return head.next;
    }

    int captures() {
        return captures;
    }

    boolean isUnfinished(int capture) {
        return (unfinished >>> capture & 1) != 0;
    }

    boolean isPositional(int capture) {
        return (positional >>> capture & 1) != 0;
    }

    /** Returns the error of the MALFORMED item. */
    LuaError mistake() {
        return LuaError.of(mistake);
    }

    @Override
    protected long trace(Census census) {
        census.visit(text);
        return bytes;
    }

    private void readItem() throws MalformedPatternException {
        int first = text.at(position);
        int second = text.at(position + 1);
        if (first == '(') {
            openCapture(second == ')');
        } else if (first == ')') {
            closeCapture();
        } else if (first == '$' && second == END) {
            position++;
            add(MatchStep.END_OF_SUBJECT, ByteClasses.ANY, 0);
        } else if (first == '%' && second == 'b') {
            int opener = text.at(position + 2);
            int closer = text.at(position + 3);
            require(opener != END && closer != END, "unbalanced pattern");
            position += 4;
            add(MatchStep.BALANCED, ByteClasses.ANY, opener << Byte.SIZE | closer);
        } else if (first == '%' && second == 'f') {
            position += 2;
            require(text.at(position) == '[', "missing '[' after '%f' in pattern");
            add(MatchStep.FRONTIER, readSet(), 0);
        } else if (first == '%' && second >= '0' && second <= '9') {
            int capture = second - '1';
            require(
                    capture >= 0 && capture < captures && !isUnfinished(capture),
                    "invalid capture index");
            position += 2;
            add(MatchStep.BACK_REFERENCE, ByteClasses.ANY, 2 * capture);
        } else {
            readQuantifier(readSet());
        }
    }

    private void openCapture(boolean isPosition) throws MalformedPatternException {
        require(captures < MAX_CAPTURES, "too many captures");
        nest();
        position += isPosition ? 2 : 1;
        positional |= isPosition ? 1 << captures : 0;
        unfinished |= isPosition ? 0 : 1 << captures;
        add(MatchStep.BOUND, ByteClasses.ANY, 2 * captures++);
    }

    private void closeCapture() throws MalformedPatternException {
        require(unfinished != 0, "invalid pattern capture");
        nest();
        position++;
        int innermost = Integer.highestOneBit(unfinished);
        unfinished ^= innermost;
        add(MatchStep.BOUND, ByteClasses.ANY, 2 * Integer.numberOfTrailingZeros(innermost) + 1);
    }

    private void readQuantifier(boolean[] set) throws MalformedPatternException {
        int quantifier = text.at(position);
        MatchStep step =
                switch (quantifier) {
                    case '?' -> MatchStep.OPTIONAL;
                    case '*', '+' -> MatchStep.LONGEST_RUN;
                    case '-' -> MatchStep.SHORTEST_RUN;
                    default -> MatchStep.ONE;
                };
        if (quantifier == '+') {
            add(MatchStep.ONE, set, 0);
        }
        if (step != MatchStep.ONE) {
            nest();
            position++;
        }
        add(step, set, 0);
    }

    /** Reads a literal, ".", "%a" or "[set]". */
    private boolean[] readSet() throws MalformedPatternException {
        int first = text.at(position++);
        return switch (first) {
            case '.' -> ByteClasses.ANY;
            case '[' -> readBrackets();
            case '%' -> {
                require(text.at(position) != END, "malformed pattern (ends with '%')");
                yield ByteClasses.escaped(text.at(position++));
            }
            default -> ByteClasses.only(first);
        };
    }

    private boolean[] readBrackets() throws MalformedPatternException {
        boolean isComplement = text.at(position) == '^';
        int first = isComplement ? position + 1 : position;
        int end = first;
        while (end == first || text.at(end) != ']') {
            require(text.at(end) != END, "malformed pattern (missing ']')");
            meter.spend(1);
            end += text.at(end) == '%' && text.at(end + 1) != END ? 2 : 1;
        }
        position = end + 1;
        hold(SET_BYTES);
        boolean[] set = new boolean[ByteClasses.SIZE];
        for (int at = first; at < end; ) {
            meter.spend(1);
            at = addMembers(set, at, end);
        }
        return isComplement ? ByteClasses.complement(set) : set;
    }

    /** Adds the class, range or byte at an offset in brackets, and returns where that ends. */
    private int addMembers(boolean[] set, int at, int end) {
        int first = text.at(at);
        if (first == '%') {
            boolean[] members = ByteClasses.escaped(text.at(at + 1));
            for (int c = 0; c < ByteClasses.SIZE; c++) {
                set[c] |= members[c];
            }
            return at + 2;
        } else if (text.at(at + 1) == '-' && at + 2 < end) {
            Arrays.fill(set, first, Math.max(first, text.at(at + 2) + 1), true);
            return at + 3;
        }
        set[first] = true;
        return at + 1;
    }

    private void nest() throws MalformedPatternException {
        require(++nesting <= MAX_REPETITIONS_AND_PARENTHESES, "pattern too complex");
    }

    @SuppressWarnings("ReferenceEquality")
    private void add(MatchStep step, boolean[] set, int operand) {
        meter.spend(1);
        hold(ITEM_BYTES);
        last.next = new PatternItem(step, set, operand);
        last = last.next;
        if (step != MatchStep.BOUND) {
            // Only parentheses, which take no byte, are between the two.
            while (lastDecided != last) {
                lastDecided = lastDecided.next;
                lastDecided.firstBytes = step == MatchStep.ONE ? set : null;
            }
        }
    }

    /** No census can find a pattern that is still being compiled. */
    private void hold(int more) {
        meter.hold(more);
        bytes += more;
    }

    private static void require(boolean isWellFormed, String problem)
            throws MalformedPatternException {
        if (!isWellFormed) {
            throw new MalformedPatternException(problem);
        }
    }

    private static final class MalformedPatternException extends Exception {
        final String problem;

        MalformedPatternException(String problem) {
            super(null, null, false, false);
            this.problem = problem;
        }
    }
}
