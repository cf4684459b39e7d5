package dev.olivine.json.path;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;

import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/**
 * Holds if the left string matches the regular expression on the right. As in Redis, an invalid
 * expression matches nothing.
 *
 * <p>RE2/J takes time that is linear in the string and in the compiled expression, so the budget
 * can be charged beforehand. The JDK's engine can take exponential time, or overflow the stack.
 */
final class RegexRelation implements FilterRelation {
    private static final int MAX_EXPRESSION_BYTES = 1024;
    private static final int MAX_INSTRUCTIONS = 4096;

    /** RE2/J expands counted repeats as it compiles, with no limit of its own on their product. */
    private static final int MAX_EXPANDED_BYTES = 256 * 1024;

    private static final Pattern COUNT =
            Pattern.compile("(\\)|\\\\E)?\\{(?:\\d{1,4},)?(\\d{1,4}),?\\}");

    /** An instruction is seldom tried at every character, so so many tries count as one step. */
    private static final int TRIES_PER_STEP = 16;

    private static final Pattern IGNORES_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");
    private static final Pattern CHARACTER =
            Pattern.compile("(?s)\\\\x\\{0*([0-9a-fA-F]{1,6})\\}|\\\\?(.)");

    /** RE2/J never returns from listing the other cases of these old Cyrillic letters. */
    private static final int FIRST_UNFOLDABLE = 0x1C80;

    private static final int LAST_UNFOLDABLE = 0x1C88;

    private record CompiledRegex(Bytes source, @Nullable Pattern pattern) {}

    private final boolean wholeString;

    /**
     * The right side is nearly always a literal. Threads that share the path may race to set it.
     */
    private volatile @Nullable CompiledRegex latest;

    RegexRelation(boolean wholeString) {
        this.wholeString = wholeString;
    }

    @Override
    public boolean holds(JsonValue left, JsonValue right, PathBudget budget) {
        if (left.kind() != JsonKind.STRING || right.kind() != JsonKind.STRING) {
            return false;
        }
        CompiledRegex regex = latest;
        if (regex == null || !regex.source().equals(right.asBytes())) {
            regex =
                    new CompiledRegex(
                            Bytes.of(right.asBytes().toArray()), compile(right.asBytes(), budget));
            latest = regex;
        }
        Pattern pattern = regex.pattern();
        if (pattern == null) {
            return false;
        }
        budget.spend((left.asBytes().length() + 1L) * pattern.programSize() / TRIES_PER_STEP);
        String subject = decode(left.asBytes());
        return wholeString ? pattern.matches(subject) : pattern.matcher(subject).find();
    }

    private static @Nullable Pattern compile(Bytes source, PathBudget budget) {
        if (source.length() > MAX_EXPRESSION_BYTES) {
            throw tooLarge();
        }
        String expression = decode(source);
        budget.spend(MAX_EXPRESSION_BYTES + expandedBytes(expression));
        if (IGNORES_CASE.matcher(expression).find()) {
            budget.spend(charactersToFold(expression));
        }
        try {
            Pattern pattern = Pattern.compile(expression);
            if (pattern.programSize() > MAX_INSTRUCTIONS) {
                throw tooLarge();
            }
            return pattern;
        } catch (PatternSyntaxException e) {
            return null;
        }
    }

    /** Returns an upper bound, for which every repeated group is taken to hold all the rest. */
    private static long expandedBytes(String expression) {
        long ofGroups = expression.length();
        long ofCharacters = 1;
        for (var count = COUNT.matcher(expression); count.find(); ) {
            int times = Math.max(Integer.parseInt(count.group(2)), 1);
            if (count.group(1) == null) {
                ofCharacters = Math.max(ofCharacters, times);
            } else {
                ofGroups *= times;
            }
            if (ofGroups * ofCharacters > MAX_EXPANDED_BYTES) {
                throw tooLarge();
            }
        }
        return ofGroups * ofCharacters;
    }

    /**
     * Counts the characters whose cases RE2/J may list, or throws if it could not. Every hyphen is
     * taken to make a range.
     */
    private static long charactersToFold(String expression) {
        long count = 0;
        int beforeLast = 0;
        int last = 0;
        for (var token = CHARACTER.matcher(expression); token.find(); ) {
            int high =
                    token.group(1) == null
                            ? token.group(2).codePointAt(0)
                            : Integer.parseInt(token.group(1), 16);
            int low = last == '-' ? Math.min(beforeLast, high) : high;
            if (low <= LAST_UNFOLDABLE && high >= FIRST_UNFOLDABLE) {
                throw new JsonException(
                        "ERR a regular expression that ignores case may not have U+1C80 to"
                                + " U+1C88, even within a range");
            }
            count += Math.min(high - low, Character.MAX_VALUE) + 1;
            beforeLast = last;
            last = high;
        }
        return count;
    }

    private static String decode(Bytes utf8) {
        return new String(utf8.array(), utf8.offset(), utf8.length(), UTF_8);
    }

    private static JsonException tooLarge() {
        return new JsonException(
                "ERR the regular expression is longer than "
                        + MAX_EXPRESSION_BYTES
                        + " bytes, or its counted repeats are too large");
    }
}
