package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.OffsetHint;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.Prefetcher;

import org.jspecify.annotations.Nullable;

import java.util.Objects;

/**
 * Hashes the keys of the requests that are about to run, and has a {@link Prefetcher} take them
 * through the tables together, so that their cache misses overlap. The hashes stay with the
 * requests.
 *
 * <p>It takes no lock and decides nothing: a request that is refused later, or that runs in another
 * database, has only cost a few loads.
 */
final class RequestPrefetcher {
    /** A longer word is unlikely to be a member of a collection, and is not worth hashing. */
    private static final int MAX_MEMBER_BYTES = 256;

    /** The entries of more keys than this would leave the cache before they are used. */
    private static final int MAX_KEYS = 2048;

    /** A longer pipeline has enough misses of its own to overlap. */
    private static final int MAX_SHARED_REQUESTS = 4;

    /** This many batches are skipped after a run on one key, such as pushes to a queue. */
    private static final int SKIPPED_BATCHES = 8;

    /** The heap that a {@link Prefetcher} takes. */
    private static final int PREFETCHER_BYTES = 2048;

    private final Keyspace keyspace;
    private final CommandTable table;
    private final ClientSession session;
    private @Nullable RequestReader pipeline;

    /** Null until a client first needs it, since most send one key at a time. */
    private @Nullable Prefetcher prefetcher;

    private int batchNumber;

    /** How many requests, from the current one on, have been prefetched. */
    private int requestsCovered;

    private int batchesToSkip;
    private int keysInBatch;
    private boolean helped;

    RequestPrefetcher(Keyspace keyspace, CommandTable table, ClientSession session) {
        this.keyspace = keyspace;
        this.table = table;
        this.session = session;
    }

    void lookAheadIn(RequestReader pipeline) {
        this.pipeline = pipeline;
    }

    /** Prefetches for a request and for some that follow it, unless that has been done. */
    void before(Request request) {
        if (pipeline == null) {
            prefetchFrom(request);
        } else if (pipeline.batchNumber() != batchNumber || --requestsCovered == 0) {
            batchNumber = pipeline.batchNumber();
            prefetchFrom(request);
        }
    }

    /**
     * Leaves the keys of the requests that have arrived to be fetched with other clients', if they
     * are few. Returns whether it has left any.
     */
    boolean shareWith(SharedPrefetcher shared) {
        RequestReader reader = Objects.requireNonNull(pipeline);
        int requests = 0;
        for (Request each = reader.peek(); each != null; each = reader.peekAfter(each)) {
            if (++requests > MAX_SHARED_REQUESTS) {
                return false;
            }
        }
        keysInBatch = 0;
        for (Request each = reader.peek(); each != null; each = reader.peekAfter(each)) {
            Command command = table.findAndNote(each);
            if (command == null || command.soleKey() == 0 || !command.accepts(each.count())) {
                break;
            }
            long hash = RequestArguments.hash(keyspace, each, command.soleKey());
            shared.add(session.database(), hash, command.touchesValues());
            keysInBatch++;
        }
        if (keysInBatch > 0) {
            batchNumber = reader.batchNumber();
            requestsCovered = keysInBatch + 1; // The first of them has yet to count itself off.
        }
        return keysInBatch > 0;
    }

    /** Prefetches for a transaction, unless it came in the same batch as its EXEC. */
    void beforeExec(Transaction transaction) {
        if (transaction.requests().size() > 2 && keysInBatch == 0) {
            Request last = transaction.requests().getLast();
            for (Request queued : transaction.requests()) {
                addKeys(queued, false);
            }
            fetch(last);
        }
    }

    private void prefetchFrom(Request first) {
        keysInBatch = 0;
        requestsCovered = 0;
        if (peekAfter(first) == null) {
            Command command = first.count() > 3 ? table.findAndNote(first) : null;
            if (command == null || command.soleKey() > 0) {
                return;
            }
        } else if (batchesToSkip > 0) {
            batchesToSkip--;
            return;
        }
        helped = false;
        for (Request request = first; request != null; request = peekAfter(request)) {
            int keysBefore = keysInBatch;
            addKeys(request, true);
            requestsCovered++;
            // More keys would push the first ones out of the processor's nearest cache.
            if (keysInBatch + (keysInBatch - keysBefore) > Prefetcher.BATCH) {
                break;
            }
        }
        fetch(first);
        if (!helped && keysInBatch >= Prefetcher.BATCH / 2) {
            batchesToSkip = SKIPPED_BATCHES;
        }
    }

    private @Nullable Request peekAfter(Request request) {
        return pipeline == null ? null : pipeline.peekAfter(request);
    }

    /** Adds a request's keys. Members can be added only for requests that share one array. */
    private void addKeys(Request request, boolean withMembers) {
        Command command = table.findAndNote(request);
        if (command == null || !command.hasKeys() || !command.accepts(request.count())) {
            return;
        }
        Prefetcher keys = prefetcher != null ? prefetcher : newPrefetcher();
        if (keys == null) {
            return;
        }
        int key = command.soleKey();
        if (key > 0) {
            add(keys, command, request, key);
            OffsetHint hint = command.offsetHint();
            if (hint != null && keys.wantsOffsets()) {
                keys.addOffsets(hint.offset(request, false), hint.offset(request, true));
            }
            int last = request.count() - 1;
            if (withMembers
                    && command.namesMembers()
                    && last > key
                    && request.length(key + 1) <= MAX_MEMBER_BYTES) {
                keys.addFollowing(false, request.offset(key + 1), request.length(key + 1));
                if (last > key + 1 && request.length(last) <= MAX_MEMBER_BYTES) {
                    keys.addFollowing(true, request.offset(last), request.length(last));
                }
            }
            return;
        }
        for (KeySpec spec : command.lockedKeys()) {
            int end = spec.end(request);
            for (key = spec.first(request);
                    key < end && keysInBatch < MAX_KEYS;
                    key += spec.step()) {
                add(keys, command, request, key);
            }
        }
    }

    private void add(Prefetcher keys, Command command, Request request, int index) {
        if (keys.count() == Prefetcher.BATCH) {
            fetch(request);
        }
        keys.add(RequestArguments.hash(keyspace, request, index), command.touchesValues());
        keysInBatch++;
    }

    private void fetch(Request request) {
        if (prefetcher != null && prefetcher.count() > 0) {
            helped |= prefetcher.fetch(session.database(), request.data());
        }
    }

    private @Nullable Prefetcher newPrefetcher() {
        MemoryAllowance allowance = session.allowance();
        if (allowance.mayKeep(PREFETCHER_BYTES) && allowance.reserve(PREFETCHER_BYTES)) {
            prefetcher = new Prefetcher(keyspace);
        }
        return prefetcher;
    }
}
