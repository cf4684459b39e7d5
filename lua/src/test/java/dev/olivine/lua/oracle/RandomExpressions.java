package dev.olivine.lua.oracle;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes random expressions from templates. A placeholder such as {@code $N} stands for an
 * expression of a kind. Now and then it gets one of another kind, which makes for errors.
 */
final class RandomExpressions {
    /** The kinds, each with its letter in a template and the templates that make one. */
    @SuppressWarnings("ImmutableEnumChecker") // Its lists are unmodifiable.
    enum ValueKind {
        NUMBER(
                'N',
                List.of(
                        "1", "2", "3", "7", "0.5", "10", "1e3", "0x1F", "255", "3.25", "1e15",
                        "1e100", ".1"),
                List.of(
                        "$n + $N",
                        "$N - $n",
                        "$n * $N",
                        "$N / $n",
                        "$n % $N",
                        "$n ^ 2",
                        "2 ^ (#$s % 9 - 3)",
                        "-$n",
                        "($N)",
                        "#$S",
                        "#$T",
                        "$n + '10'",
                        "' 0x10 ' * $n",
                        "math.floor($N)",
                        "math.max($N, $N)",
                        "math.fmod($N, 3)",
                        "select('#', $L)",
                        "(show($N))",
                        "(show($B and $N or $N))",
                        "(tonumber($S) or 4)",
                        "$O + $N",
                        "$N * $O",
                        "-$O",
                        "$S .. $O",
                        "$O ^ $O",
                        "(function() $n = $N return $N end)()",
                        "(($S):byte(1) or 5)",
                        "table.maxn($T)")),
        INTEGER(
                'I',
                List.of("1", "2", "3", "4", "5", "8", "9", "17"),
                List.of("$I + 1", "#$t + 1", "#$t", "#$s % 7", "(-2)", "0")),
        STRING(
                'S',
                List.of(
                        "'a'",
                        "\"key\"",
                        "'12'",
                        "''",
                        "'x y'",
                        "[[b]]",
                        "[=[\nc]]]=]",
                        "'\\65\\t\\\\'",
                        "'1e2'"),
                List.of(
                        "$S .. $S",
                        "$S .. $N .. $S",
                        "($N) .. ''",
                        "type($A)",
                        "tostring($N)",
                        "($S):upper()",
                        "($S):sub($I, -$I)",
                        "$s:rep($I % 3)",
                        "$s:reverse()",
                        "($S)",
                        "(show($B and $S or $S))",
                        "string.format('%d %5.2f %s %g %-4x|', $I, $I / 3, $S, $I / 7, #$s)",
                        "($s:gsub('%w', function(c) return show(c) .. c end, 2))",
                        "($s:gsub('(.)(.)', '%2%1'))",
                        "($s:match('^(%a*)') or '')",
                        "table.concat({$I, $S}, ', ')")),
        BOOLEAN(
                'B',
                List.of("true", "false", "nil"),
                List.of(
                        "$N < $N",
                        "$N <= $N",
                        "$N > $N",
                        "$N >= $N",
                        "$A == $A",
                        "$A ~= $A",
                        "$S < $S",
                        "$S >= $S",
                        "not $B",
                        "not ($A)",
                        "$B and $B",
                        "$B or $B",
                        "($B)",
                        "$O < $O",
                        "$O <= $O",
                        "$O == $O",
                        "$B or $B and $B",
                        "$N < $N == $B",
                        "rawequal($A, $A)")),
        TABLE(
                'T',
                List.of("{}", "{1, 2, 3}", "{x = 1, y = 2, name = 3}", "{nil, 2, nil, 4}"),
                List.of(
                        "{$L}",
                        "{$A, $A; x = $A, [$K] = $A, $L}",
                        "{[$K] = $A, [$K] = $A, [$K] = $A}",
                        "{$A, [1] = $A, nil, n = $A,}",
                        "{$A, nil, nil, $A, nil}",
                        "{($S):byte(1, -1)}",
                        "{1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,nil,$A}")),
        KEY(
                'K',
                List.of("'x'", "'y'", "'name'", "true", "2.5", "-1", "100"),
                List.of("$I", "$I", "($S):sub(1, 9)")),
        OBJECT(
                'O',
                List.of("object(1)", "object(2)", "object(3)", "object(6)"),
                List.of("object($I)")),
        FUNCTION(
                'F',
                List.of("show", "type", "math.abs", "rawequal", "unpack"),
                List.of(
                        "$O",
                        "function(...) $G return $L end",
                        "function(a, b) $G return b, a, $A end")),
        ANY(
                'A',
                List.of("nil", "false", "G1", "G2", "6", "'s'"),
                List.of(
                        "$N",
                        "$S",
                        "$B",
                        "$T",
                        "$t[$K]",
                        "$t.x",
                        "$t.y.z",
                        "($O).x",
                        "($O).y",
                        "$A and $A",
                        "$A or $A",
                        "$f($L)",
                        "($f($L))",
                        "$t:name($L)",
                        "$f{$A}",
                        "$f'text'",
                        "(next($t))",
                        "$F")),
        LIST(
                'L',
                List.of("1, 2", "nil", "'a', nil, 3"),
                List.of(
                        "$A",
                        "$A, $L",
                        "$A, $f($L)",
                        "unpack($T)",
                        "pcall($F, $L)",
                        "select($I, $L)",
                        "$V",
                        "$A, $V"));

        final char letter;
        final List<String> leaves;
        final List<String> forms;

        ValueKind(char letter, List<String> leaves, List<String> forms) {
            this.letter = letter;
            this.leaves = leaves;
            this.forms = forms;
        }
    }

    record TypedName(String name, ValueKind kind) {}

    /** A capital is any expression, a small letter a variable, and V the varargs. */
    private static final Pattern PLACEHOLDER = Pattern.compile("\\$([A-Za-z])");

    /** Starts a function that could come to call itself. It is $G in a template. */
    static final String GUARD = "if spent() then return end ";

    /** The variables in scope, which include one of each kind. */
    final List<TypedName> variables = new ArrayList<>();

    /** How the innermost function reads its varargs, if it has any. */
    String varargs = "...";

    private final Random random;

    RandomExpressions(Random random) {
        this.random = random;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    /** Fills a template. The function gets the letters that name no kind. */
    String fill(String template, int depth, Function<Character, String> others) {
        String spread =
                random.nextInt(6) == 0
                        ? template.replaceFirst("(, | [-+*.<=]+ | and )", "\n$1\n")
                        : template;
        return PLACEHOLDER
                .matcher(spread)
                .replaceAll(
                        found ->
                                Matcher.quoteReplacement(
                                        expand(found.group(1).charAt(0), depth, others)));
    }

    String of(ValueKind wanted, int depth) {
        boolean mayBeWrong = wanted != ValueKind.KEY && wanted != ValueKind.INTEGER;
        ValueKind kind = mayBeWrong && random.nextInt(60) == 0 ? ValueKind.ANY : wanted;
        if (depth > 0 && kind == wanted && random.nextInt(4) > 0) {
            String form = pick(kind.forms);
            String outer = varargs;
            varargs =
                    form.contains("function(...)")
                            ? "..."
                            : form.contains("function") ? "nil" : outer;
            String filled = fill(form, depth - 1, letter -> varargs);
            varargs = outer;
            return filled;
        }
        boolean hasVariables = variables.stream().anyMatch(variable -> variable.kind == kind);
        return hasVariables && random.nextBoolean() ? variable(kind) : pick(kind.leaves);
    }

    private String expand(char letter, int depth, Function<Character, String> others) {
        for (ValueKind kind : ValueKind.values()) {
            if (kind.letter == letter) {
                return " " + of(kind, depth) + " ";
            } else if (kind.letter == Character.toUpperCase(letter)) {
                return variable(kind);
            }
        }
        return letter == 'G' ? GUARD : others.apply(letter);
    }

    private String variable(ValueKind kind) {
        return pick(variables.stream().filter(variable -> variable.kind == kind).toList()).name;
    }
}
