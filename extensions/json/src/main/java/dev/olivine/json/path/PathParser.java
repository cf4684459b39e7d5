package dev.olivine.json.path;

import dev.olivine.json.path.PathSelector.FilterSelector;
import dev.olivine.json.path.PathSelector.IndexSelector;
import dev.olivine.json.path.PathSelector.NameSelector;
import dev.olivine.json.path.PathSelector.SliceSelector;
import dev.olivine.json.text.JsonParser;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** Parses a path by recursive descent. */
final class PathParser {
    /** A filter's paths may each descend the whole document, so this bounds the stack. */
    private static final int MAX_NESTED_FILTERS = 8;

    private static final int MAX_NESTED_PARENTHESES = 64;

    private final PathScanner in;
    private int filters;
    private int parentheses;

    PathParser(PathScanner in) {
        this.in = in;
    }

    List<PathSegment> wholePath() {
        in.expect('$');
        List<PathSegment> segments = segments(new ArrayList<>(4));
        if (in.peek() != PathScanner.END) {
            throw in.error("expected '.', '..' or '['");
        }
        return segments;
    }

    private List<PathSegment> segments(List<PathSegment> segments) {
        while (in.peek() == '.' || in.peek() == '[') {
            boolean isRecursive = in.accept("..");
            if (!isRecursive) {
                in.accept('.');
            }
            segments.add(
                    new PathSegment(
                            in.accept('[') ? bracketed() : List.of(shorthand()), isRecursive));
        }
        return segments;
    }

    private PathSelector shorthand() {
        return in.accept('*') ? FilterSelector.WILDCARD : new NameSelector(in.name());
    }

    private List<PathSelector> bracketed() {
        PathSelector first = selector();
        if (in.accept(']')) {
            return List.of(first);
        }
        List<PathSelector> selectors = new ArrayList<>(List.of(first));
        while (in.accept(',')) {
            PathSelector next = selector();
            selectors.add(next);
            // Redis has only lists of names and lists of indexes.
            if (next.getClass() != first.getClass()
                    || next instanceof SliceSelector
                    || next instanceof FilterSelector) {
                in.leaveRedisSyntax();
            }
        }
        in.expect(']');
        return selectors;
    }

    private PathSelector selector() {
        if (in.isAtString()) {
            return new NameSelector(in.string());
        } else if (in.accept('*')) {
            return FilterSelector.WILDCARD;
        } else if (in.accept('?')) {
            if (++filters > MAX_NESTED_FILTERS) {
                throw in.error("filters may be nested at most " + MAX_NESTED_FILTERS + " deep");
            }
            FilterTest test = disjunction();
            filters--;
            return new FilterSelector(test);
        } else if (in.accept(':')) {
            return slice(null);
        } else if (!in.isAtNumber()) {
            throw in.error("expected a quoted name, an index, a slice, '*' or '?'");
        }
        long index = in.integer();
        return in.accept(':') ? slice(index) : new IndexSelector(index);
    }

    private PathSelector slice(@Nullable Long start) {
        Long end = in.isAtNumber() ? in.integer() : null;
        long step = in.accept(':') && in.isAtNumber() ? in.integer() : 1;
        if (step <= 0) {
            in.leaveRedisSyntax();
        }
        long farEnd = step < 0 ? -PathScanner.MAX_INDEX : PathScanner.MAX_INDEX;
        return new SliceSelector(start == null ? -farEnd : start, end == null ? farEnd : end, step);
    }

    private FilterTest disjunction() {
        List<FilterTest> alternatives = new ArrayList<>();
        do {
            List<FilterTest> conditions = new ArrayList<>();
            do {
                conditions.add(condition());
            } while (in.accept("&&"));
            alternatives.add(FilterTest.join(conditions, false));
        } while (in.accept("||"));
        return FilterTest.join(alternatives, true);
    }

    private FilterTest condition() {
        if (in.accept('!')) {
            in.leaveRedisSyntax();
            return positiveCondition().negated();
        }
        return positiveCondition();
    }

    private FilterTest positiveCondition() {
        if (in.peek() == '(') {
            open();
            return close(disjunction());
        } else if (in.accept("match")) {
            return regexFunction(true);
        } else if (in.accept("search")) {
            return regexFunction(false);
        }
        FilterOperand left = operand();
        if (in.accept("!=")) {
            return FilterRelation.EQUAL.between(left, operand()).negated();
        }
        FilterRelation relation = relation();
        return relation == null ? left.exists() : relation.between(left, operand());
    }

    private @Nullable FilterRelation relation() {
        if (in.accept("==")) {
            return FilterRelation.EQUAL;
        } else if (in.accept("=~")) {
            // Redis has another engine, with other rules for Unicode.
            in.leaveRedisSyntax();
            return new RegexRelation(false);
        } else if (in.accept("<=")) {
            return FilterRelation.ordered(order -> order <= 0);
        } else if (in.accept(">=")) {
            return FilterRelation.ordered(order -> order >= 0);
        } else if (in.accept('<')) {
            return FilterRelation.ordered(order -> order < 0);
        }
        return in.accept('>') ? FilterRelation.ordered(order -> order > 0) : null;
    }

    private FilterOperand operand() {
        boolean isRelative = in.accept('@');
        if (isRelative || in.accept('$')) {
            List<PathSegment> segments = new ArrayList<>();
            // Redis lets the first dot be left out.
            if (in.isAtName() || in.peek() == '*') {
                segments.add(new PathSegment(List.of(shorthand()), false));
            }
            return FilterOperand.path(segments(segments), isRelative);
        } else if (in.accept("length")) {
            return argument().length();
        } else if (in.accept("count")) {
            return argument().count();
        } else if (in.accept("value")) {
            return argument().single();
        }
        return FilterOperand.literal(literal());
    }

    private JsonValue literal() {
        if (in.isAtString()) {
            return JsonValue.of(in.string());
        } else if (in.isAtNumber()) {
            return in.number();
        }
        for (String keyword : List.of("true", "false", "null")) {
            if (in.accept(keyword)) {
                return JsonParser.parse(Bytes.of(keyword));
            }
        }
        throw in.error("expected '@', '$', a literal or a function");
    }

    private FilterOperand argument() {
        in.leaveRedisSyntax();
        open();
        return close(operand());
    }

    private FilterTest regexFunction(boolean wholeString) {
        in.leaveRedisSyntax();
        open();
        FilterOperand subject = operand();
        in.expect(',');
        return close(new RegexRelation(wholeString).between(subject, operand()));
    }

    private void open() {
        in.expect('(');
        if (++parentheses > MAX_NESTED_PARENTHESES) {
            throw in.error("parentheses may be nested at most " + MAX_NESTED_PARENTHESES + " deep");
        }
    }

    private <T> T close(T enclosed) {
        in.expect(')');
        parentheses--;
        return enclosed;
    }
}
