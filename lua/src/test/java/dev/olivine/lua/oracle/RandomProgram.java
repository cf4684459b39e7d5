package dev.olivine.lua.oracle;

import dev.olivine.lua.oracle.RandomExpressions.TypedName;
import dev.olivine.lua.oracle.RandomExpressions.ValueKind;

import java.util.List;
import java.util.Random;

/**
 * Makes a random program for trace.lua. In a statement's template, {@code $X} is a block, {@code
 * $Y} a function's body, and {@code $Z} the body of a function with varargs.
 */
final class RandomProgram {
    private static final int EXPRESSION_DEPTH = 3;
    private static final int BLOCK_DEPTH = 3;

    private static final List<String> SIMPLE =
            List.of(
                    "show($L)",
                    "show($N, $S)",
                    "show($B, $A)",
                    "show($t, $n, $s)",
                    "$n = $N",
                    "$n = $n + $N",
                    "$s = ($S):sub(1, 12)",
                    "$a = $A",
                    "$t = $T",
                    "$t[$K] = $A",
                    "$t[$K] = $N",
                    "$t[$K] = nil",
                    "$t[#$t + 1] = $N",
                    "$t.x, $a, $t[$K] = $L",
                    "$n, $n = $n, $n",
                    "$a, $a, $a = $L",
                    "$t, $t.y = $T, $A",
                    "G1, G2 = $L",
                    "G1 = $A",
                    "do ($O).field = $N end",
                    "show($f($L))",
                    "table.insert($t, $A)",
                    "table.insert($t, $I, $N)",
                    "show(table.remove($t))",
                    "show(table.remove($t, $I))",
                    "function $t.name(self, a) $G return a, $A end",
                    "function $t:name(...) return self == $t, ... end",
                    "for i = $I % 9, $I % 40 do $t[i] = i end",
                    "for i = 1, $I % 40 do $t['k' .. i] = i end",
                    "for k in pairs($t) do if spent() then break end show(k) end",
                    "do local t = $t for k in pairs(t) do if k ~= 2 and k ~= 'x' then t[k] = nil"
                            + " end end end",
                    "do local t = {} for i = 1, $I % 40 + 4 do t[i] = {i % 3, i} end"
                            + " table.sort(t, function(a, b) return a[1] < b[1] end) show(t) end",
                    "for a, b in ($S):gmatch('(%w)(.?)') do show(a, b) end",
                    "show(pcall(error, $S, $I - 1))",
                    "show(xpcall(function() return $A end, show))",
                    "show(pcall(function() local function f() error('level', $I - 1) end return $B"
                            + " and f() end))",
                    "show(pcall(function() local function f() error('tail', $I - 1) end return f()"
                            + " end))",
                    "show(pcall(string.upper, $A))",
                    "show(pcall(function() return $s:sub($A) end))");

    private static final List<String> COMPOUND =
            List.of(
                    "if $B then $X end",
                    "if $B then $X elseif $A then $X else $X end",
                    "do $X end",
                    "for i = $I, $I do if spent() then break end show(i) $X end",
                    "for i = $N, $N, $N do if spent() then break end show(i) i = nil $X end",
                    "for i = 1, 3 do if spent() then break end $t[i] = function() i = i + 1 return"
                            + " i end $X end",
                    "for k, v, w in ipairs($T) do if spent() then break end show(k, v, w) $X end",
                    "for k, v in next, {$L} do if spent() then break end show(k, v) $X end",
                    "for a, b in function(s, c) if c < s then return c + 1, $A end end, 2, 0 do"
                            + " if spent() then break end show(a, b) $X end",
                    "do local i = 0 while i < 3 and not spent() do i = i + 1 $X if $B then break"
                            + " end end end",
                    "do local i = 0 repeat local stop = spent() i = i + 1 $X until stop or i > 2 or"
                            + " $B end",
                    "show(pcall(function() $Y end))",
                    "show(pcall(function(...) $Z end, $L))",
                    "$f = function(...) $Z end",
                    "function $f(a) $Y end",
                    "do local function f(n) if n < 1 then $Y end return f(n - 1) end show(f(3))"
                            + " end",
                    "do local co = coroutine.create(function(...) show(coroutine.yield(...)) $Z"
                            + " end) for i = 1, 3 do show(coroutine.resume(co, $L))"
                            + " show(coroutine.status(co)) end end",
                    "for v in coroutine.wrap(function() coroutine.yield($N) do $Y end"
                            + " coroutine.yield($A) end) do if spent() then break end show(v) end",
                    "show(coroutine.resume(coroutine.create(function() return"
                            + " pcall(coroutine.yield, $A) end)))");

    private static final List<ValueKind> DECLARED =
            List.of(
                    ValueKind.NUMBER,
                    ValueKind.STRING,
                    ValueKind.TABLE,
                    ValueKind.FUNCTION,
                    ValueKind.ANY);

    private final Random random;
    private final RandomExpressions expressions;
    private int names;

    private RandomProgram(long seed) {
        random = new Random(seed);
        expressions = new RandomExpressions(random);
    }

    static String generate(long seed) {
        return new RandomProgram(seed).program();
    }

    /** Each part is protected, so that an error does not end the program. */
    private String program() {
        StringBuilder source = new StringBuilder("local show, spent, object = ...;\n");
        DECLARED.forEach(kind -> source.append(declare(kind, expressions.pick(kind.leaves))));
        for (int part = 0; part < 12; part++) {
            source.append("spent(60); show(pcall(function(...) ")
                    .append(body("...", BLOCK_DEPTH))
                    .append(" end, 1, nil));\n");
        }
        return source.toString();
    }

    private String declare(ValueKind kind, String value) {
        String name = Character.toLowerCase(kind.letter) + "" + names++;
        expressions.variables.add(new TypedName(name, kind));
        return "local " + name + " = " + value + ";\n";
    }

    private String block(int depth) {
        int outer = expressions.variables.size();
        StringBuilder block = new StringBuilder("\n");
        for (int count = 1 + random.nextInt(4); count > 0; count--) {
            if (random.nextInt(4) == 0) {
                ValueKind kind = expressions.pick(DECLARED);
                block.append(declare(kind, expressions.of(kind, 2)));
            }
            List<String> templates = depth > 0 && random.nextInt(3) == 0 ? COMPOUND : SIMPLE;
            block.append(statement(expressions.pick(templates), depth - 1)).append(";\n");
        }
        expressions.variables.subList(outer, expressions.variables.size()).clear();
        return block.toString();
    }

    private String statement(String template, int depth) {
        String outer = expressions.varargs;
        if (template.contains("function")) {
            expressions.varargs = "nil";
        }
        String filled =
                expressions.fill(
                        template,
                        random.nextInt(EXPRESSION_DEPTH + 1),
                        letter ->
                                letter == 'X'
                                        ? block(depth)
                                        : body(
                                                letter == 'Y'
                                                        ? "nil"
                                                        : expressions.pick(List.of("...", "arg")),
                                                depth));
        expressions.varargs = outer;
        return filled;
    }

    private String body(String varargs, int depth) {
        String outer = expressions.varargs;
        expressions.varargs = varargs;
        String body =
                "if spent() then return end "
                        + block(depth)
                        + "return "
                        + expressions.of(ValueKind.LIST, 2);
        expressions.varargs = outer;
        return body;
    }
}
