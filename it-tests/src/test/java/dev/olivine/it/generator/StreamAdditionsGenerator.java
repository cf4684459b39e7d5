package dev.olivine.it.generator;

import static dev.olivine.it.generator.StreamGenerator.maybe;

import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;

import java.util.List;
import java.util.Map;

/**
 * Redis 8's additions to streams, with the older commands that fill a stream and show it.
 *
 * <p>The IDs are far in the future, so that none depends on the clock and no idempotent ID expires.
 * The stream stays within one page, where ACKED trims alike in both servers.
 */
final class StreamAdditionsGenerator implements CommandGenerator {
    private static final String KEY = "jobs";
    private static final String MILLIS = "9000000000000-";
    private static final long HOUR = 3_600_000;

    /** Of XINFO's fields, those that are the same in Redis, whenever Olivine has them. */
    private static final List<String> FACTS =
            List.of(
                    "length",
                    "entries-added",
                    "max-deleted-entry-id",
                    "idmp-duration",
                    "idmp-maxsize",
                    "pids-tracked",
                    "iids-tracked",
                    "iids-added",
                    "iids-duplicates",
                    "first-entry");

    @Override
    public Peer peer() {
        return Peer.REDIS;
    }

    @Override
    public Step next(RandomArguments random) {
        String group = random.oneOf("g", "g", "h");
        String consumer = random.oneOf("ann", "bob");
        long minIdle = random.below(2) * HOUR;
        return switch (random.below(24)) {
            case 0, 1, 2, 3 -> Step.of("XADD", KEY, MILLIS + "*", "f", random.below(3));
            case 4 -> Step.of("XADD", KEY, trim(random), MILLIS + "*", "f", "v");
            case 5, 6, 7 -> idempotentAdd(random);
            case 8 -> Step.of("XTRIM", KEY, trim(random));
            // Redis tells its replicas nothing if DELREF finds an entry only in a pending list.
            case 9 ->
                    random.command(
                            "XDELEX",
                            KEY,
                            maybe(random, random.oneOf("KEEPREF", "ACKED")),
                            ids(random));
            case 10, 11 -> random.command("XACKDEL", KEY, group, policy(random), ids(random));
            case 12, 13, 14 ->
                    random.command(
                            "XNACK",
                            KEY,
                            group,
                            random.oneOf("SILENT", "FAIL", "FATAL"),
                            ids(random),
                            maybe(random, "RETRYCOUNT", random.below(4) - 1),
                            maybe(random, "FORCE"));
            case 15, 16, 17 ->
                    withIdleTimes(
                            Step.of(
                                    "XREADGROUP",
                                    "GROUP",
                                    group,
                                    consumer,
                                    "CLAIM",
                                    minIdle,
                                    maybe(random, "COUNT", random.below(4)),
                                    maybe(random, "NOACK"),
                                    "STREAMS",
                                    KEY,
                                    ">"));
            case 18 -> Step.of("XAUTOCLAIM", KEY, group, consumer, minIdle, 0, "COUNT", 2);
            case 19 ->
                    withIdleTimes(Step.of("XPENDING", KEY, group, "IDLE", minIdle, "-", "+", 20));
            case 20 -> Step.of("XGROUP", "CREATE", KEY, group, 0);
            case 21 ->
                    random.command(
                            "XCFGSET",
                            KEY,
                            maybe(random, "IDMP-MAXSIZE", random.below(4)),
                            maybe(random, "IDMP-DURATION", 500));
            case 22 -> Step.of("XIDMPRECORD", KEY, "p", random.below(5), id(random));
            default ->
                    new Step(List.of("XINFO", "STREAM", KEY), StreamAdditionsGenerator::sameFacts);
        };
    }

    private static Step idempotentAdd(RandomArguments random) {
        String producer = random.oneOf("p", "q");
        return Step.of(
                "XADD",
                KEY,
                "NOMKSTREAM",
                random.below(2) == 0
                        ? List.of("IDMP", producer, random.below(5))
                        : List.of("IDMPAUTO", producer),
                "*",
                random.pick(
                        List.of(
                                List.of("a", 1, "b", 2),
                                List.of("b", 2, "a", 1),
                                List.of("a", random.below(4)))));
    }

    private static String id(RandomArguments random) {
        return MILLIS + random.below(40);
    }

    private static List<String> ids(RandomArguments random) {
        List<String> ids = random.repeat(1, 6, () -> id(random));
        return Step.of("IDS", ids.size(), ids).words();
    }

    private static List<?> policy(RandomArguments random) {
        return random.below(4) == 0
                ? List.of()
                : List.of(random.oneOf("KEEPREF", "DELREF", "ACKED"));
    }

    private static List<String> trim(RandomArguments random) {
        return Step.of(
                        random.below(2) == 0
                                ? List.of("MAXLEN", 5 + random.below(20))
                                : List.of("MINID", id(random)),
                        policy(random))
                .words();
    }

    private static boolean sameFacts(ParsedReply ours, ParsedReply theirs) {
        Map<String, ParsedReply> shown = ours.fields();
        return !ours.isError()
                && FACTS.stream()
                        .filter(shown::containsKey)
                        .allMatch(name -> shown.get(name).equals(theirs.fields().get(name)));
    }

    private static Step withIdleTimes(Step step) {
        return new Step(step.words(), StreamAdditionsGenerator::alike);
    }

    /** Equal but for the third of four items, which is an idle time and only has to be near. */
    private static boolean alike(ParsedReply a, ParsedReply b) {
        boolean alike = a.type() == b.type() && a.text().equals(b.text());
        for (int i = 0; alike && i < a.items().size(); i++) {
            ParsedReply ours = a.item(i);
            ParsedReply theirs = b.item(i);
            alike =
                    (i == 2 && ours.type() == ':' && theirs.type() == ':')
                            ? Math.abs(ours.number() - theirs.number()) <= Step.CLOCK_SLACK_MILLIS
                                    && ours.number() < 0 == theirs.number() < 0
                            : alike(ours, theirs);
        }
        return alike;
    }
}
