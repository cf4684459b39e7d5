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
import dev.olivine.protocol.Request;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Family;
import dev.olivine.server.engine.Chores;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Entry;
import dev.olivine.storage.Glob;
import dev.olivine.storage.KeyRange;

import java.util.function.Consumer;
import java.util.function.Predicate;

/** The commands that find keys without knowing their names. */
public final class ScanCommands {
    private static final int DEFAULT_COUNT = 10;
    private static final Bytes ANY = Bytes.of("*");

    private final Chores chores;

    public ScanCommands(Chores chores) {
        this.chores = chores;
    }

    public Family family() {
        return new Family(
                "generic",
                read("keys pattern")
                        .arity(2)
                        .locks(EVERY_SHARD)
                        .prepares(request -> prepareFor(request, 1))
                        .in(KEYSPACE, DANGEROUS)
                        .tips(TO_ALL_SHARDS, UNORDERED)
                        .summary("Returns every key that matches a pattern.")
                        .differs(
                                "A literal prefix in the pattern uses the key index, as it does in"
                                        + " SCAN.")
                        .runs(ScanCommands::keys),
                read("scan cursor [MATCH pattern] [COUNT count] [TYPE type]")
                        .minArity(2)
                        .locks(EVERY_SHARD)
                        .prepares(this::prepareScan)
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

    private void prepareScan(Request request) {
        for (int i = 2; i + 1 < request.count(); i += 2) {
            if (request.is(i, "MATCH")) {
                prepareFor(request, i + 1);
            }
        }
    }

    private void prepareFor(Request request, int patternIndex) {
        Bytes pattern =
                new Bytes(
                        request.data(), request.offset(patternIndex), request.length(patternIndex));
        if (Glob.prefix(pattern).length() > 0) {
            chores.buildIndex();
        }
    }

    private static KeyRange rangeOf(Bytes pattern) {
        return KeyRange.startingWith(Glob.prefix(pattern));
    }

    private static void keys(Call call) {
        Bytes pattern = call.nextBytes();
        KeyList found = new KeyList(call.reply(), key -> Glob.matches(pattern, key));
        call.db().search().scan(0, Long.MAX_VALUE, rangeOf(pattern), found);
        found.close();
    }

    private static void scan(Call call) {
        long cursor = cursor(call.nextText());
        Bytes pattern = ANY;
        long count = DEFAULT_COUNT;
        String type = TypeName.STRING;
        while (call.hasNext()) {
            if (call.accept("MATCH")) {
                pattern = call.nextBytes();
            } else if (call.accept("COUNT")) {
                count = call.nextLong();
                if (count < 1) {
                    throw CommandException.syntax();
                }
            } else if (call.accept("TYPE")) {
                type = TypeName.parse(call);
            } else if (call.accept("NOVALUES")) {
                throw CommandException.error("NOVALUES option can only be used in HSCAN");
            } else if (call.accept("NOSCORES")) {
                throw CommandException.error("NOSCORES option can only be used in ZSCAN");
            } else {
                throw CommandException.syntax();
            }
        }
        scan(call, cursor, count, pattern, type.equals(TypeName.STRING));
    }

    private static void scan(Call call, long cursor, long count, Bytes pattern, boolean strings) {
        Reply reply = call.reply();
        reply.array(2);
        int cursorAt = reply.size();
        KeyList found = new KeyList(reply, key -> strings && Glob.matches(pattern, key));
        long next = call.db().search().scan(cursor, count, rangeOf(pattern), found);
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

    private static void randomKey(Call call) {
        Entry entry = call.db().search().random();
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
