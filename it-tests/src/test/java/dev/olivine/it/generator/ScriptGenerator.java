package dev.olivine.it.generator;

import java.util.List;

/** Scripts and functions on the shared keys, and Lua's patterns, whose matcher is Olivine's own. */
final class ScriptGenerator implements CommandGenerator {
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
    public Step next(RandomArguments random) {
        String flags = random.oneOf("", "", "'no-writes'");
        return switch (random.below(10)) {
            case 0, 1, 2 ->
                    Step.of(
                            random.oneOf("EVAL", "EVAL", "EVAL_RO"),
                            random.oneOf("", "", "#!lua\n", "#!lua flags=no-writes\n")
                                    + random.pick(BODIES),
                            random.oneOf("1", "1", "1", "1", "3", "-1"),
                            random.key(),
                            random.value());
            case 3 ->
                    Step.of(
                            "FUNCTION",
                            "LOAD",
                            random.repeat(0, 1, () -> "REPLACE"),
                            "#!lua name=%s\nredis.register_function{function_name = '%s', flags = {%s}, callback = function(KEYS, ARGV) %s end}"
                                    .formatted(
                                            random.oneOf("x", "y"),
                                            random.oneOf("f", "g"),
                                            flags,
                                            random.pick(BODIES)));
            case 4 ->
                    Step.of(
                            random.oneOf("FCALL", "FCALL", "FCALL_RO"),
                            random.oneOf("f", "G"),
                            1,
                            random.key(),
                            random.value());
            case 5 ->
                    switch (random.below(4)) {
                        case 0 -> random.command("FUNCTION", "DELETE", random.oneOf("x", "y"));
                        case 1 -> random.command("FUNCTION", "LIST", "WITHCODE").inAnyOrder();
                        case 2 -> random.command("FUNCTION", "STATS");
                        default -> random.command("SCRIPT", "LOAD", random.pick(BODIES));
                    };
            default ->
                    Step.of(
                            "EVAL",
                            random.pick(SEARCHES),
                            0,
                            String.join(
                                    "",
                                    random.repeat(
                                            0,
                                            8,
                                            () ->
                                                    random.oneOf(
                                                            "a", "a", "b", "B", "1", " ", "(", ")",
                                                            "]", "-", "\0", "\377"))),
                            String.join("", random.repeat(0, 4, () -> random.pick(PATTERN_PARTS))),
                            random.below(9) - 3);
        };
    }
}
