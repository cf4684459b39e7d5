package dev.olivine.server.commands.keys;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_MULTI;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.SUMMED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.NeededValues;
import dev.olivine.server.engine.SlowTaskExecutor;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.security.acl.SelectorCheck;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.value.Entry;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** Olivine's own key commands: KEYRANGE, DELPREFIX and PURGEEXPIRED. */
public final class OrderedKeyCommands {
    private static final String OWN = "Olivine's own.";
    private static final int KEYS_PER_DEL = 512;

    private final SlowTaskExecutor slowTasks;

    public OrderedKeyCommands(SlowTaskExecutor slowTasks) {
        this.slowTasks = slowTasks;
    }

    /**
     * Declares the commands. The table must already hold KEYS, SCAN, FLUSHDB and FLUSHALL, because
     * an ACL rule that denies those denies their counterparts here too.
     */
    public CommandFamily family(CommandTable table) {
        return new CommandFamily(
                "generic",
                read("keyrange min max [PREFIX prefix] [REV] [LIMIT count] [TYPE type]"
                                + " [WITHVALUES]")
                        .minArity(3)
                        .locks(EVERY_SHARD)
                        .prepares(_ -> slowTasks.buildIndex())
                        .readsValues(OrderedKeyCommands::requestValues)
                        .in(KEYSPACE)
                        .tips(TO_ALL_SHARDS, MERGED_SPECIALLY)
                        .reaches(KeyRangeQuery::checkKeys)
                        .deniedWith(named(table, "keys", "scan"))
                        .summary("Returns the keys between two bounds, in order.")
                        .differs(OWN)
                        .runs(OrderedKeyCommands::range),
                write("delprefix prefix")
                        .arity(2)
                        .locks(EVERY_SHARD)
                        .prepares(_ -> slowTasks.buildIndex())
                        .in(KEYSPACE, DANGEROUS)
                        .tips(TO_ALL_SHARDS, SUMMED)
                        .reaches(OrderedKeyCommands::checkPrefix)
                        .deniedWith(named(table, "flushdb", "flushall"))
                        .neverGrows()
                        .summary("Deletes every key that starts with a prefix, and counts them.")
                        .differs(OWN)
                        .runs(OrderedKeyCommands::deletePrefix),
                write("purgeexpired [milliseconds]")
                        .minArity(1)
                        .flags(NO_MULTI, NOSCRIPT)
                        .in(KEYSPACE)
                        .tips(NONDETERMINISTIC, TO_ALL_SHARDS, SUMMED)
                        .reaches(OrderedKeyCommands::checkAllKeys)
                        .neverGrows()
                        .summary("Removes the due keys of every database, and counts them.")
                        .differs(OWN)
                        .runs(this::purge));
    }

    private static List<Command> named(CommandTable table, String... names) {
        return Stream.of(names)
                .map(name -> Objects.requireNonNull(table.named(name)).command())
                .toList();
    }

    private static void checkPrefix(Request request, SelectorCheck check) {
        check.keysUnder(Arguments.word(request, 1), SelectorCheck.WRITE);
    }

    private static void checkAllKeys(Request request, SelectorCheck check) {
        check.everyDatabase();
        check.keysUnder(Bytes.EMPTY, SelectorCheck.WRITE);
    }

    private static void range(Call call) {
        KeyRangeQuery query = KeyRangeQuery.parse(call);
        Reply reply = call.reply();
        int start = reply.size();
        int count = 0;
        for (Iterator<Entry> entries = query.run(call.databases());
                entries.hasNext() && !reply.overflowed();
                count++) {
            Entry entry = entries.next();
            if (query.withValues()) {
                reply.pair();
                reply.bulk(entry.key());
                reply.stringOrNil(entry);
            } else {
                reply.bulk(entry.key());
            }
        }
        reply.wrapInArray(start, query.withValues() ? reply.lengthOfPairs(count) : count);
    }

    private static void requestValues(Call call, NeededValues fetcher) {
        KeyRangeQuery query = KeyRangeQuery.parse(call);
        if (query.withValues()) {
            Iterator<Entry> entries = query.run(call.databases());
            while (entries.hasNext() && !fetcher.isOverdrawn()) {
                fetcher.need(entries.next());
            }
        }
    }

    /**
     * Runs DELPREFIX. It is logged as DELs, which Valkey can replay and which need no key index.
     */
    private static void deletePrefix(Call call) {
        Bytes prefix = call.nextBytes();
        if (prefix.length() == 0) {
            throw CommandException.error("the prefix is empty; FLUSHDB deletes every key");
        }
        long deleted = 0;
        for (Database db : call.databases()) {
            deleted += deleteRange(call, db, KeyRange.startingWith(prefix));
        }
        call.reply().integer(deleted);
    }

    private static long deleteRange(Call call, Database db, KeyRange range) {
        KeyRange rest = range;
        long deleted = 0;
        while (true) {
            List<byte[]> words = new ArrayList<>(List.of(UnitOfWork.DEL.toArray()));
            Iterator<Entry> entries = db.search().range(rest, false);
            while (entries.hasNext() && words.size() <= KEYS_PER_DEL) {
                words.add(entries.next().key().toArray());
            }
            if (words.size() == 1) {
                break;
            }
            for (byte[] key : words.subList(1, words.size())) {
                db.delete(call.key(Bytes.of(key)));
                deleted++;
            }
            call.effects().logIn(db, Request.of(words));
            rest = rest.and(KeyRange.above(Bytes.of(words.getLast())));
        }
        return deleted;
    }

    private void purge(Call call) {
        long millis = call.hasNext() ? call.nextLong() : Long.MAX_VALUE;
        call.expectEnd();
        if (millis < 0) {
            throw CommandException.error("the time budget is negative");
        }
        call.reply().integer(slowTasks.purge(Duration.ofMillis(millis)));
    }
}
