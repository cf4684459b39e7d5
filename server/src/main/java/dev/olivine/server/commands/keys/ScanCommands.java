package dev.olivine.server.commands.keys;

import static dev.olivine.server.dispatch.api.AclCategory.DANGEROUS;
import static dev.olivine.server.dispatch.api.AclCategory.KEYSPACE;
import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;
import static dev.olivine.server.dispatch.api.CommandTip.TO_SPECIAL;
import static dev.olivine.server.dispatch.api.CommandTip.UNORDERED;

import dev.olivine.protocol.Request;
import dev.olivine.server.commands.collections.ScanCall;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.SlowTaskExecutor;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Glob;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.KeySearch;
import dev.olivine.storage.value.Entry;

import java.util.List;
import java.util.function.Consumer;

/** The commands that find keys without knowing their names. */
public final class ScanCommands {

    private final SlowTaskExecutor slowTasks;
    private final SlotGroupScan groupScan = new SlotGroupScan();

    public ScanCommands(SlowTaskExecutor slowTasks) {
        this.slowTasks = slowTasks;
    }

    public CommandFamily family() {
        return new CommandFamily(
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
                        .runsWithServer(ScanCommands::keys),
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
                        .runsWithServer(this::scan),
                read("randomkey")
                        .locks(EVERY_SHARD)
                        .in(KEYSPACE)
                        .tips(TO_ALL_SHARDS, MERGED_SPECIALLY, NONDETERMINISTIC)
                        .summary("Returns a random key.")
                        .runsWithServer(ScanCommands::randomKey));
    }

    private void prepareScan(Request request) {
        for (int i = 2; i + 1 < request.count(); i += 2) {
            if (request.is(i, "MATCH")) {
                prepareFor(request, i + 1);
            }
        }
    }

    private void prepareFor(Request request, int patternIndex) {
        Bytes pattern = Arguments.word(request, patternIndex);
        if (Glob.prefix(pattern).length() > 0) {
            slowTasks.buildIndex();
        }
    }

    private static KeyRange rangeOf(Bytes pattern) {
        return KeyRange.startingWith(Glob.prefix(pattern));
    }

    private static void keys(ServerCall call) {
        Bytes pattern = call.nextBytes();
        Reply reply = call.reply();
        int start = reply.size();
        int[] found = {0};
        Consumer<Entry> matcher =
                entry -> {
                    if (Glob.matches(pattern, entry.key())) {
                        reply.bulk(entry.key());
                        found[0]++;
                    }
                };
        for (Database db : call.databases()) {
            db.search().scan(0, Long.MAX_VALUE, rangeOf(pattern), matcher);
        }
        reply.wrapInArray(start, found[0]);
    }

    private void scan(ServerCall call) {
        long cursor = ScanCall.nextCursor(call);
        ScanCall scan = new ScanCall(call, null);
        Consumer<Entry> offer = entry -> scan.offer(entry);
        KeyRange range = rangeOf(scan.pattern());
        if (!call.route().isClustered()) {
            scan.reply(() -> call.db().search().scan(cursor, scan.count(), range, offer));
            return;
        }
        List<Database> led = call.databases();
        long salt = call.key(Bytes.EMPTY).hash();
        scan.reply(
                () ->
                        groupScan.advance(
                                led,
                                cursor,
                                salt,
                                (db, from, bits) ->
                                        db.search().scan(from, bits, scan.count(), range, offer)));
    }

    private static void randomKey(ServerCall call) {
        Entry entry = KeySearch.random(call.databases());
        if (entry == null) {
            call.reply().nil();
        } else {
            call.reply().bulk(entry.key());
        }
    }
}
