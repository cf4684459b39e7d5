package dev.olivine.server.keys;

import static dev.olivine.server.command.Category.DANGEROUS;
import static dev.olivine.server.command.Category.KEYSPACE;
import static dev.olivine.server.command.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.command.Command.read;
import static dev.olivine.server.command.Tip.MERGED_SPECIALLY;
import static dev.olivine.server.command.Tip.NONDETERMINISTIC;
import static dev.olivine.server.command.Tip.TO_ALL_SHARDS;
import static dev.olivine.server.command.Tip.TO_SPECIAL;
import static dev.olivine.server.command.Tip.UNORDERED;

import dev.olivine.protocol.Integers;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Glob;

import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The commands that find keys without knowing their names. */
public final class ScanCommands {
    private static final int DEFAULT_COUNT = 10;
    private static final Bytes ANY = Bytes.of("*");
    private static final Set<String> TYPES =
            Set.of("string", "list", "set", "zset", "hash", "stream");

    private ScanCommands() {}

    public static Family family() {
        return new Family(
                "generic",
                read("keys pattern")
                        .arity(2)
                        .locks(EVERY_SHARD)
                        .in(KEYSPACE, DANGEROUS)
                        .tips(TO_ALL_SHARDS, UNORDERED)
                        .summary("Returns every key that matches a pattern.")
                        .runs(ScanCommands::keys),
                read("scan cursor [MATCH pattern] [COUNT count] [TYPE type]")
                        .minArity(2)
                        .locks(EVERY_SHARD)
                        .in(KEYSPACE)
                        .tips(NONDETERMINISTIC, TO_SPECIAL, MERGED_SPECIALLY)
                        .summary("Returns some keys, and a cursor for more.")
                        .differs(
                                "A walk never returns a key twice. A cursor is good until the"
                                        + " server restarts.")
                        .runs(ScanCommands::scan),
                read("randomkey")
                        .locks(EVERY_SHARD)
                        .in(KEYSPACE)
                        .tips(TO_ALL_SHARDS, MERGED_SPECIALLY, NONDETERMINISTIC)
                        .summary("Returns a random key.")
                        .runs(ScanCommands::randomKey));
    }

    private static void keys(Call call) {
        Bytes pattern = call.nextBytes();
        KeyList found = new KeyList(call.reply(), key -> Glob.matches(pattern, key));
        call.db().scan(0, Long.MAX_VALUE, found);
        found.close();
    }

    private static void scan(Call call) {
        long cursor = cursor(call.nextText());
        Bytes pattern = ANY;
        long count = DEFAULT_COUNT;
        String type = "string";
        while (call.hasNext()) {
            if (call.accept("MATCH")) {
                pattern = call.nextBytes();
            } else if (call.accept("COUNT")) {
                count = call.nextLong();
                if (count < 1) {
                    throw CommandException.syntax();
                }
            } else if (call.accept("TYPE")) {
                type = typeName(call.nextText());
            } else if (call.accept("NOVALUES")) {
                throw CommandException.error("NOVALUES option can only be used in HSCAN");
            } else if (call.accept("NOSCORES")) {
                throw CommandException.error("NOSCORES option can only be used in ZSCAN");
            } else {
                throw CommandException.syntax();
            }
        }
        scan(call, cursor, count, pattern, type.equals("string"));
    }

    private static void scan(Call call, long cursor, long count, Bytes pattern, boolean strings) {
        Reply reply = call.reply();
        reply.array(2);
        int cursorAt = reply.size();
        KeyList found = new KeyList(reply, key -> strings && Glob.matches(pattern, key));
        long next = call.db().scan(cursor, count, found);
        found.close();
        int keysEnd = reply.size();
        reply.bulk(Integers.toBytes(next));
        reply.moveBack(keysEnd, cursorAt);
    }

    private static long cursor(String text) {
        try {
            return Long.parseUnsignedLong(text.stripLeading().replaceFirst("^-(?=0+$)", ""));
        } catch (NumberFormatException e) {
            throw CommandException.error("invalid cursor");
        }
    }

    private static String typeName(String text) {
        String type = text.toLowerCase(Locale.ROOT);
        if (!TYPES.contains(type)) {
            throw CommandException.error("unknown type name '" + text + "'");
        }
        return type;
    }

    private static void randomKey(Call call) {
        Entry entry = call.db().random();
        if (entry == null) {
            call.reply().nil();
        } else {
            call.reply().bulk(entry.key());
        }
    }

    /** Writes keys straight into the reply, and their number in front of them at the end. */
    private static final class KeyList implements Consumer<Entry> {
        private final Reply reply;
        private final Predicate<Bytes> wanted;
        private final int start;
        private int count;

        KeyList(Reply reply, Predicate<Bytes> wanted) {
            this.reply = reply;
            this.wanted = wanted;
            this.start = reply.size();
        }

        @Override
        public void accept(Entry entry) {
            Bytes key = entry.key();
            if (wanted.test(key)) {
                reply.bulk(key);
                count++;
            }
        }

        void close() {
            reply.enclose(start, count);
        }
    }
}
