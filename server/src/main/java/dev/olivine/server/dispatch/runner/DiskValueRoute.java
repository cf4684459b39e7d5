package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.keyspace.Database;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Objects;

/**
 * The route on a server whose values may be on disk: lock, see what is missing, unlock, fetch, lock
 * again.
 *
 * <p>A fetch goes through another thread, which costs more than a read from the page cache. So it
 * takes along what the requests that wait behind this one will need.
 */
final class DiskValueRoute implements RequestRoute {
    /** Values that keep changing and leaving memory are in the end read under the locks. */
    private static final int MAX_FETCHES = 3;

    /** A request waits again only if it has come to need more, as SORT does once it is sorted. */
    private static final int MAX_WAITS = 8;

    private static final int MAX_REQUESTS_AHEAD = 64;

    private final CommandTable table;

    /** Reads the requests whose values are named. It runs no command. */
    private final RunningCall call;

    private final UnitOfWork work;
    private final DiskValueFetcher fetcher;
    private final MemoryReclaimer reclaimer;

    /** How many of the coming requests the last fetch was for. */
    private int fetchedAhead;

    private @Nullable RequestReader pipeline;

    DiskValueRoute(
            CommandTable table,
            RunningCall call,
            UnitOfWork work,
            DiskValueFetcher fetcher,
            MemoryReclaimer reclaimer) {
        this.table = table;
        this.call = call;
        this.work = work;
        this.fetcher = fetcher;
        this.reclaimer = reclaimer;
    }

    @Override
    public void lookAheadIn(RequestReader pipeline) {
        this.pipeline = pipeline;
    }

    @Override
    public List<Database> databases() {
        return call.databases();
    }

    @Override
    public @Nullable String begin(
            Command command, Request request, long shardSet, @Nullable Transaction transaction) {
        if (transaction == null && !command.readsValues()) {
            return work.begin(shardSet);
        }
        int fetches = 0;
        int waits = 0;
        while (true) {
            // Values that earlier reads brought back into memory may have taken it past the limit.
            reclaimer.makeRoom(0);
            String refusal = work.begin(shardSet);
            if (transaction == null) {
                call.read(request);
                name(command);
            } else {
                nameQueued(transaction);
            }
            if (fetcher.missingBytes() == 0 || fetches == MAX_FETCHES) {
                fetcher.forgetMissing();
                call.reply().earmark(fetcher.takeUnused());
                return refusal;
            }
            work.end();
            if (fetcher.lacksRoom()
                    ? waits < MAX_WAITS
                    : waits == 0 && !fetcher.reserveForReply()) {
                fetchedAhead = 0;
                fetcher.awaitRoom(waits++);
                continue;
            } else if (fetchedAhead == 0 && pipeline != null && !fetcher.lacksRoom()) {
                nameAhead(pipeline.peekingReader());
                fetcher.forgetLacking();
            }
            fetcher.fetch();
            fetches++;
        }
    }

    @Override
    public void endRequest() {
        call.forgetLargeRequest();
        call.reply().releaseEarmarked();
        if (fetchedAhead > 0 && !fetcher.holdsMuch()) {
            fetchedAhead--;
        } else {
            fetchedAhead = 0;
            fetcher.clear();
        }
    }

    private void nameQueued(Transaction transaction) {
        for (Request queued : transaction.requests()) {
            call.read(queued);
            name(Objects.requireNonNull(table.find(queued)));
        }
    }

    private void nameAhead(RequestReader ahead) {
        while (fetchedAhead < MAX_REQUESTS_AHEAD
                && fetcher.missingBytes() < DiskValueFetcher.MAX_BYTES_AHEAD) {
            Request request = nextOrNull(ahead);
            if (request == null) {
                return;
            }
            Command command = table.find(request);
            fetchedAhead++;
            if (command != null && command.accepts(request.count())) {
                call.read(request);
                work.begin(call.shardSet(command.valueKeys(request)));
                nameKeys(command, false);
                work.end();
            }
        }
    }

    private static @Nullable Request nextOrNull(RequestReader ahead) {
        try {
            return ahead.next();
        } catch (ProtocolException e) {
            return null; // The connection's own reader will come to it.
        }
    }

    private void name(Command command) {
        nameKeys(command, true);
        try {
            command.nameOtherValues(call, fetcher);
        } catch (CommandException e) {
            // The command will fail in the same way, and say so.
        }
    }

    private void nameKeys(Command command, boolean now) {
        KeySpec[] specs = command.valueKeys(call.request());
        if (specs.length > 0) { // A plain SET has none, and is spared the lambda.
            int database = call.session().database();
            call.forEachKey(
                    specs, key -> fetcher.need(work.keyspace().tiering(), database, key, now));
        }
    }
}
