package dev.olivine.server.session;

import dev.olivine.protocol.Request;

import java.util.ArrayList;
import java.util.List;

/** The commands queued since MULTI, and what running them all will need. */
public final class Transaction {
    private final List<Request> requests = new ArrayList<>();
    private long shardSet;
    private long bytes;
    private WriteNeeds needs = WriteNeeds.NONE;
    private boolean failed;
    private int selected = -1;

    /** Returns what queueing a request takes: its bytes, their copy in the log, and its objects. */
    public static long cost(Request request) {
        return 2L * request.size() + 64L * request.count();
    }

    public void add(Request request, long shards, WriteNeeds itsNeeds) {
        requests.add(request.copy());
        shardSet |= shards;
        bytes += cost(request);
        needs = needs.plus(itsNeeds);
    }

    /**
     * Returns the database of the last queued SELECT, or -1. It is tracked only for a user with
     * restrictions.
     */
    public int selected() {
        return selected;
    }

    public void select(int database) {
        selected = database;
    }

    /** Notes that a command could not be queued, so that EXEC must run none. */
    public void markFailed() {
        failed = true;
    }

    public boolean hasFailed() {
        return failed;
    }

    public List<Request> requests() {
        return requests;
    }

    public long shardSet() {
        return shardSet;
    }

    /** Returns the sum of the requests' {@link #cost}s. */
    public long bytes() {
        return bytes;
    }

    public WriteNeeds needs() {
        return needs;
    }
}
