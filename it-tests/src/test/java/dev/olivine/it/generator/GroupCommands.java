package dev.olivine.it.generator;

import static dev.olivine.it.generator.StreamCommands.bound;
import static dev.olivine.it.generator.StreamCommands.count;
import static dev.olivine.it.generator.StreamCommands.id;
import static dev.olivine.it.generator.StreamCommands.maybe;

import dev.olivine.it.harness.Reply;

import java.util.List;
import java.util.Set;

/** The commands of consumer groups. An entry is idle for no time to speak of, or for hours. */
final class GroupCommands implements Family {
    private static final long HOUR = 3_600_000;
    private static final Set<String> BY_THE_CLOCK =
            Set.of("idle", "inactive", "seen-time", "active-time");

    @Override
    public Step next(Dice dice) {
        String key = StreamCommands.key(dice);
        String group = dice.oneOf("g", "g", "g", "g", "streams");
        String consumer = dice.oneOf("ann", "bob", "");
        List<String> ids = dice.repeat(1, 4, () -> id(dice));
        long minIdle = dice.below(3) == 0 ? HOUR : 0;
        List<?> entriesRead = maybe(dice, "ENTRIESREAD", dice.below(9) - 2);
        return switch (dice.below(18)) {
            case 0, 1, 2 ->
                    dice.command(
                            "XGROUP",
                            "CREATE",
                            key,
                            group,
                            dice.oneOf("0", "$", id(dice)),
                            maybe(dice, "MKSTREAM"),
                            entriesRead);
            case 3 -> dice.command("XGROUP", "SETID", key, group, id(dice), entriesRead);
            case 4 ->
                    dice.command(
                            "XGROUP",
                            dice.oneOf("CREATECONSUMER", "DELCONSUMER"),
                            key,
                            group,
                            consumer);
            // Here it trips a WATCH, and nobody watches this key.
            case 5 -> Step.of("XGROUP", "DESTROY", "stream", "streams");
            case 6 -> dice.command("XACK", key, group, ids);
            case 7 -> dice.command("XPENDING", key, group);
            case 8 ->
                    timed(
                            dice.command(
                                    "XPENDING",
                                    key,
                                    group,
                                    maybe(dice, "IDLE", minIdle),
                                    bound(dice, "-"),
                                    bound(dice, "+"),
                                    dice.below(5),
                                    maybe(dice, consumer)),
                            true);
            case 9, 10 ->
                    dice.command(
                            "XCLAIM",
                            key,
                            group,
                            consumer,
                            minIdle,
                            ids,
                            maybe(dice, "IDLE", 2 * HOUR),
                            maybe(dice, "RETRYCOUNT", dice.below(4) - 1),
                            maybe(dice, "FORCE"),
                            maybe(dice, "JUSTID"),
                            maybe(dice, "LASTID", id(dice)));
            case 11 ->
                    dice.command(
                            "XAUTOCLAIM",
                            key,
                            group,
                            consumer,
                            minIdle,
                            bound(dice, "-"),
                            count(dice),
                            maybe(dice, "JUSTID"));
            case 12 ->
                    timed(
                            dice.command("XINFO", "STREAM", key, maybe(dice, "FULL", "COUNT", 0)),
                            false);
            case 13 -> dice.command("XINFO", "GROUPS", key);
            case 14 -> timed(dice.command("XINFO", "CONSUMERS", key, group), false);
            default ->
                    dice.command(
                            "XREADGROUP",
                            "GROUP",
                            group,
                            consumer,
                            count(dice),
                            maybe(dice, "NOACK"),
                            "STREAMS",
                            key,
                            dice.oneOf(">", ">", ">", id(dice)));
        };
    }

    private static Step timed(Step step, boolean listsIdleTimes) {
        return new Step(step.words(), (a, b) -> alike(a, b, listsIdleTimes, false));
    }

    /** Equal but for times, which only have to be near, and the shape of Valkey's radix tree. */
    private static boolean alike(Reply a, Reply b, boolean listsIdleTimes, boolean isTime) {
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
