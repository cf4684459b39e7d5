package dev.olivine.server.commands.admin;

import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandTable.Node;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.session.Reply;

import java.util.List;
import java.util.Locale;

/** Writes the reply of COMMAND INFO. */
final class CommandInfo {
    private CommandInfo() {}

    private static void writeAll(Reply reply, List<Node> nodes) {
        reply.array(nodes.size());
        nodes.forEach(node -> write(reply, node));
    }

    static void write(Reply reply, Node node) {
        Command command = node.command();
        reply.array(10);
        reply.bulk(command.name());
        reply.integer(command.arity());
        reply.statusSet(command.flags().stream().map(CommandInfo::lowerCase).toList());
        List<KeySpec> specs = command.keySpecs();
        writeKeyRange(
                reply,
                specs.stream()
                        .map(spec -> spec instanceof KeySpec.Unless unless ? unless.range() : spec)
                        .toList());
        reply.statusSet(categories(command));
        reply.set(command.tips().size());
        command.tips().forEach(tip -> reply.bulk(tip.text()));
        reply.set(command.keySpecs().size());
        command.keySpecs().forEach(spec -> writeKeySpec(reply, spec));
        if (node.children().isEmpty()) {
            reply.set(0);
        } else {
            writeAll(reply, node.children());
        }
    }

    static List<String> categories(Command command) {
        return command.categories().stream().map(category -> "@" + lowerCase(category)).toList();
    }

    /** Writes the first key, last key and step, for clients that predate key specs. */
    private static void writeKeyRange(Reply reply, List<KeySpec> all) {
        List<KeySpec> specs = all.stream().filter(KeySpec.Range.class::isInstance).toList();
        if (!specs.isEmpty() && specs.getLast() instanceof KeySpec.Range last) {
            reply.integer(specs.getFirst().first());
            reply.integer(lastKey(last) < 0 ? lastKey(last) : last.first() + lastKey(last));
            reply.integer(last.step());
        } else {
            reply.integer(0);
            reply.integer(0);
            reply.integer(0);
        }
    }

    private static void writeKeySpec(Reply reply, KeySpec spec) {
        reply.map(3);
        reply.bulk("flags");
        reply.statusSet(spec.use().flags());
        switch (spec) {
            case KeySpec.Found found when !found.keyword().isEmpty() -> {
                writeKeyword(reply, found.keyword(), found.first());
                writeRange(reply, 0, 1, 0);
            }
            case KeySpec.Found _ -> {
                startStep(reply, "begin_search", "unknown", 0);
                startStep(reply, "find_keys", "unknown", 0);
            }
            case KeySpec.Range range -> writeIndexed(reply, range);
            case KeySpec.Unless unless -> writeIndexed(reply, unless.range());
            case KeySpec.Rest rest -> {
                writeKeyword(reply, rest.keyword(), rest.first());
                writeRange(reply, -1, 1, 0);
            }
            case KeySpec.FirstHalf half -> {
                writeKeyword(reply, half.keyword(), half.first());
                writeRange(reply, -1, 1, 2);
            }
            case KeySpec.Counted counted -> {
                startStep(reply, "begin_search", "index", 1);
                reply.field("index", counted.first() - 1L);
                startStep(reply, "find_keys", "keynum", 3);
                reply.field("keynumidx", 0);
                reply.field("firstkey", 1);
                reply.field("keystep", counted.step());
            }
        }
    }

    private static void writeIndexed(Reply reply, KeySpec.Range range) {
        startStep(reply, "begin_search", "index", 1);
        reply.field("index", range.first());
        writeRange(reply, lastKey(range), range.step(), 0);
    }

    private static void writeKeyword(Reply reply, String keyword, int startFrom) {
        startStep(reply, "begin_search", "keyword", 2);
        reply.field("keyword", keyword);
        reply.field("startfrom", startFrom);
    }

    private static void writeRange(Reply reply, long lastKey, int step, int limit) {
        startStep(reply, "find_keys", "range", 3);
        reply.field("lastkey", lastKey);
        reply.field("keystep", step);
        reply.field("limit", limit);
    }

    /** Returns the last key's position relative to the first key or, if negative, to the end. */
    private static long lastKey(KeySpec.Range range) {
        return (range.count() - 1L) * (range.count() <= KeySpec.ALL ? 1 : range.step());
    }

    private static void startStep(Reply reply, String name, String type, int fields) {
        reply.bulk(name);
        reply.map(2);
        reply.field("type", type);
        reply.bulk("spec");
        reply.map(fields);
    }

    private static String lowerCase(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }
}
