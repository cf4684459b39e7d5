package dev.olivine.it.generator;

import java.util.List;

/**
 * Writes whose replies no peer can judge: those that depend on the clock, on chance or on rounding,
 * and Olivine's own. A replica must end up with the same data all the same.
 */
public final class UnjudgedCommands {
    /** A deadline that these commands set is either hours away or no further than this. */
    public static final int SHORT_TTL_MILLIS = 20;

    /** Clients that block on these keys are served by these commands. */
    public static final List<String> WAITS =
            List.of(
                    "BLPOP queue 0",
                    "BLMOVE queue taken RIGHT LEFT 0",
                    "BLMPOP 0 2 taken queue RIGHT COUNT 2",
                    "BZPOPMIN ranking 0",
                    "BZMPOP 0 1 ranking MAX COUNT 2",
                    "XREADGROUP GROUP g waiter BLOCK 0 STREAMS events >");

    private static final String SCRIPT =
            """
            redis.call('SADD', 'drawn', redis.call('TIME')[2], math.random(1000))
            redis.call('PUBLISH', 'news', redis.call('SPOP', 'drawn'))
            redis.call('SELECT', ARGV[1])
            redis.call('INCR', 'runs')
            return redis.call(ARGV[2])
            """;

    private static final String COPY_BY_PAYLOAD =
            "return redis.call('RESTORE', KEYS[2], ARGV[1], redis.call('DUMP', KEYS[1]),"
                    + " 'REPLACE')";

    private UnjudgedCommands() {}

    public static Step next(RandomArguments random) {
        String key = random.key();
        int soon = 1 + random.below(SHORT_TTL_MILLIS);
        String fraction = random.oneOf("0.1", "-1e-7", "3.3333333333333335", "1e17", "12345.678");
        String field = "f" + random.below(4);
        return switch (random.below(22)) {
            case 0 -> Step.of("SET", key, random.value(), "PX", soon);
            case 1 -> Step.of("PEXPIRE", key, soon);
            case 2 -> Step.of("HSETEX", "timed", "PX", soon, "FIELDS", 1, field, 1);
            case 3 ->
                    Step.of(
                            "HPEXPIRE",
                            "timed",
                            random.oneOf("" + soon, "9000000"),
                            "FIELDS",
                            1,
                            field);
            case 4 -> Step.of(random.oneOf("HINCRBY", "HSETNX", "HSET"), "timed", field, 2);
            case 5 -> Step.of("HPERSIST", "timed", "FIELDS", 1, field);
            case 6 -> Step.of("HINCRBYFLOAT", "timed", field, fraction);
            case 7 -> Step.of("INCRBYFLOAT", "sum", fraction);
            case 8 -> Step.of("ZINCRBY", random.oneOf("ranking", "sums"), fraction, field);
            case 9 ->
                    Step.of(
                            "ZUNIONSTORE",
                            "sums",
                            3,
                            "sums",
                            "ranking",
                            key,
                            "WEIGHTS",
                            0.3,
                            fraction,
                            0.7);
            case 10 -> Step.of("SPOP", key, random.repeat(0, 1, () -> random.below(4)));
            case 11, 12 -> Step.of("RPUSH", "queue", random.repeat(1, 4, random::value));
            case 13 -> Step.of("XADD", "events", "MAXLEN", "~", 3, "*", "acked", random.value());
            case 14 -> Step.of("XGROUP", "CREATE", "events", "g", 0, "MKSTREAM");
            case 15 -> Step.of("DELPREFIX", random.oneOf("a", "w", "h1"));
            case 16 -> Step.of("PURGEEXPIRED");
            case 17 -> Step.of("EVAL", SCRIPT, 0, random.below(3), random.oneOf("PING", "NOSUCH"));
            case 18 -> Step.of("SET", "large", "abcdefg".repeat(random.below(30_000)));
            case 19 -> Step.of("SADD", key, random.repeat(1, 200, () -> random.below(1000)));
            default ->
                    Step.of(
                            "EVAL",
                            COPY_BY_PAYLOAD,
                            2,
                            random.oneOf(key, "timed", "events", "stream", "jobs", "sums", "hll:0"),
                            random.key(),
                            random.oneOf("0", "9000000", "" + soon));
        };
    }
}
