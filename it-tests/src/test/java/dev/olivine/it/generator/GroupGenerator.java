package dev.olivine.it.generator;

import static dev.olivine.it.generator.StreamGenerator.bound;
import static dev.olivine.it.generator.StreamGenerator.count;
import static dev.olivine.it.generator.StreamGenerator.id;
import static dev.olivine.it.generator.StreamGenerator.maybe;

import dev.olivine.it.harness.ParsedReply;

import java.util.List;
import java.util.Set;

/** The commands of consumer groups. An entry is idle for no time to speak of, or for hours. */
final class GroupGenerator implements CommandGenerator {
    private static final long HOUR = 3_600_000;
    private static final Set<String> BY_THE_CLOCK =
            Set.of("idle", "inactive", "seen-time", "active-time");

    @Override
    public Step next(RandomArguments random) {
        String key = StreamGenerator.key(random);
        String group = random.oneOf("g", "g", "g", "g", "streams");
        String consumer = random.oneOf("ann", "bob", "");
        List<String> ids = random.repeat(1, 4, () -> id(random));
        long minIdle = random.below(3) == 0 ? HOUR : 0;
        List<?> entriesRead = maybe(random, "ENTRIESREAD", random.below(9) - 2);
        return switch (random.below(18)) {
            case 0, 1, 2 ->
                    random.command(
                            "XGROUP",
                            "CREATE",
                            key,
                            group,
                            random.oneOf("0", "$", id(random)),
                            maybe(random, "MKSTREAM"),
                            entriesRead);
            case 3 -> random.command("XGROUP", "SETID", key, group, id(random), entriesRead);
            case 4 ->
                    random.command(
                            "XGROUP",
                            random.oneOf("CREATECONSUMER", "DELCONSUMER"),
                            key,
                            group,
                            consumer);
            // Here it trips a WATCH, and nobody watches this key.
            case 5 -> Step.of("XGROUP", "DESTROY", "stream", "streams");
            case 6 -> random.command("XACK", key, group, ids);
            case 7 -> random.command("XPENDING", key, group);
            case 8 ->
                    timed(
                            random.command(
                                    "XPENDING",
                                    key,
                                    group,
                                    maybe(random, "IDLE", minIdle),
                                    bound(random, "-"),
                                    bound(random, "+"),
                                    random.below(5),
                                    maybe(random, consumer)),
                            true);
            case 9, 10 ->
                    random.command(
                            "XCLAIM",
                            key,
                            group,
                            consumer,
                            minIdle,
                            ids,
                            maybe(random, "IDLE", 2 * HOUR),
                            maybe(random, "RETRYCOUNT", random.below(4) - 1),
                            maybe(random, "FORCE"),
                            maybe(random, "JUSTID"),
                            maybe(random, "LASTID", id(random)));
            case 11 ->
                    random.command(
                            "XAUTOCLAIM",
                            key,
                            group,
                            consumer,
                            minIdle,
                            bound(random, "-"),
                            count(random),
                            maybe(random, "JUSTID"));
            case 12 ->
                    timed(
                            random.command(
                                    "XINFO", "STREAM", key, maybe(random, "FULL", "COUNT", 0)),
                            false);
            case 13 -> random.command("XINFO", "GROUPS", key);
            case 14 -> timed(random.command("XINFO", "CONSUMERS", key, group), false);
            default ->
                    random.command(
                            "XREADGROUP",
                            "GROUP",
                            group,
                            consumer,
                            count(random),
                            maybe(random, "NOACK"),
                            "STREAMS",
                            key,
                            random.oneOf(">", ">", ">", id(random)));
        };
    }

    private static Step timed(Step step, boolean listsIdleTimes) {
        return new Step(step.words(), (a, b) -> alike(a, b, listsIdleTimes, false));
    }

    /** Equal but for times, which only have to be near, and the shape of Valkey's radix tree. */
    private static boolean alike(
            ParsedReply a, ParsedReply b, boolean listsIdleTimes, boolean isTime) {
        if (a.type() == ':' && b.type() == ':' && (isTime || a.number() > 1L << 40)) {
            return Math.abs(a.number() - b.number()) <= Step.CLOCK_SLACK_MILLIS
                    && a.number() < 0 == b.number() < 0;
        }
        boolean alike = a.type() == b.type() && a.text().equals(b.text());
        for (int i = 0; alike && i < a.items().size(); i++) {
            String name = i == 0 ? "" : a.item(i - 1).text();
            boolean time = listsIdleTimes ? i == 2 : BY_THE_CLOCK.contains(name);
            alike =
                    name.equals("radix-tree-nodes")
                            || alike(a.item(i), b.item(i), listsIdleTimes, time);
        }
        return alike;
    }
}
