package dev.olivine.it.generator;

import java.util.List;

/** Scripts and functions on the shared keys, and Lua's patterns, whose matcher is Olivine's own. */
final class ScriptCommands implements Family {
    private static final List<String> BODIES =
            List.of(
                    "return redis.call('GET', KEYS[1])",
                    "return redis.call('APPEND', KEYS[1], ARGV[1])",
                    "return redis.pcall('INCRBY', KEYS[1], ARGV[1])",
                    "redis.call('SET', KEYS[1], #ARGV[1] / 7) return redis.call('LPUSH', ARGV[1],"
                            + " 1)",
                    "redis.setresp(3) return {redis.call('ZSCORE', KEYS[1], 'm'), true}",
                    "redis.call('SELECT', 1) return redis.call('TYPE', KEYS[1])",
                    "return {tonumber(ARGV[1]), {double = #ARGV[1] / 3}, redis.sha1hex(ARGV[1])}",
                    "return {pcall(redis.call, 'HINCRBY', KEYS[1], 'f', ARGV[1])}",
                    "local t = {1, 2} table.insert(t, #ARGV[1] % 5, 3) return {unpack(t, 0, 4)}");

    private static final List<String> SEARCHES =
            List.of(
                    "return {string.find(ARGV[1], ARGV[2], ARGV[3])}",
                    "return {string.find(ARGV[1], ARGV[2], ARGV[3], true)}",
                    "return {string.match(ARGV[1], ARGV[2], ARGV[3])}",
                    "return {string.gsub(ARGV[1], ARGV[2], '<%0%1%%>')}",
                    "return {string.gsub(ARGV[1], ARGV[2], {a = 1, b = false}, ARGV[3])}",
                    "return {string.gsub(ARGV[1], ARGV[2], function(a, b) return b end)}",
                    "local t = {} for a in ARGV[1]:gmatch(ARGV[2]) do t[#t + 1] = a end return t");

    private static final List<String> PATTERN_PARTS =
            List.of(
                    "a b . . * + - ? ^ $ ( ) () (.) (%a+) (.-) %1 %2 %d %A %s %p %w %z %x %u %l %c %. % [ ] [a-c] [^a%d] []] [a-] %b() %f[%w]"
                            .split(" ", -1));

    @Override
    public Step next(Dice dice) {
        String flags = dice.oneOf("", "", "'no-writes'");
        return switch (dice.below(10)) {
            case 0, 1, 2 ->
                    Step.of(
                            dice.oneOf("EVAL", "EVAL", "EVAL_RO"),
                            dice.oneOf("", "", "#!lua\n", "#!lua flags=no-writes\n")
                                    + dice.pick(BODIES),
                            dice.oneOf("1", "1", "1", "1", "3", "-1"),
                            dice.key(),
                            dice.value());
            case 3 ->
                    Step.of(
                            "FUNCTION",
                            "LOAD",
                            dice.repeat(0, 1, () -> "REPLACE"),
                            "#!lua name=%s\nredis.register_function{function_name = '%s', flags = {%s}, callback = function(KEYS, ARGV) %s end}"
                                    .formatted(
                                            dice.oneOf("x", "y"),
                                            dice.oneOf("f", "g"),
                                            flags,
                                            dice.pick(BODIES)));
            case 4 ->
                    Step.of(
                            dice.oneOf("FCALL", "FCALL", "FCALL_RO"),
                            dice.oneOf("f", "G"),
                            1,
                            dice.key(),
                            dice.value());
            case 5 ->
                    switch (dice.below(4)) {
                        case 0 -> dice.command("FUNCTION", "DELETE", dice.oneOf("x", "y"));
                        case 1 -> dice.command("FUNCTION", "LIST", "WITHCODE").inAnyOrder();
                        case 2 -> dice.command("FUNCTION", "STATS");
                        default -> dice.command("SCRIPT", "LOAD", dice.pick(BODIES));
                    };
            default ->
                    Step.of(
                            "EVAL",
                            dice.pick(SEARCHES),
                            0,
                            String.join(
                                    "",
                                    dice.repeat(
                                            0,
                                            8,
                                            () ->
                                                    dice.oneOf(
                                                            "a", "a", "b", "B", "1", " ", "(", ")",
                                                            "]", "-", "\0", "\377"))),
                            String.join("", dice.repeat(0, 4, () -> dice.pick(PATTERN_PARTS))),
                            dice.below(9) - 3);
        };
    }
}
