package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.function.Consumer;

/** The cursor over one client's requests, each in its turn. */
abstract class RequestArguments implements Arguments {
    private static final int MAX_TEXT_BYTES = 64 * 1024;
    private static final int MAX_KEPT_BYTES = 1024;

    private final Keyspace keyspace;
    private final Request none = Request.of();

    private Request request = none;
    private int next;

    RequestArguments(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    /** Moves to the first argument of a request. */
    @SuppressWarnings("ReferenceEquality") // Spares a write barrier: a reader reuses its request.
    final void read(Request request) {
        if (this.request != request) {
            this.request = request;
        }
        next = 1;
    }

    /** Lets go of a queued or inline request, whose bytes nobody counts once it has run. */
    final void forgetLargeRequest() {
        if (request.size() > MAX_KEPT_BYTES) {
            request = none;
        }
    }

    @Override
    public final Request request() {
        return request;
    }

    @Override
    public final boolean hasNext() {
        return next < request.count();
    }

    @Override
    public final int remaining() {
        return request.count() - next;
    }

    @Override
    public final int position() {
        return next;
    }

    @Override
    public final void seek(int position) {
        next = position;
    }

    @Override
    public final Key nextKey() {
        return keyAt(take());
    }

    @Override
    public final Bytes nextBytes() {
        return Arguments.word(request, take());
    }

    @Override
    public final String nextText() {
        int index = take();
        if (request.length(index) > MAX_TEXT_BYTES) {
            throw CommandException.error("a name or option cannot be longer than 64 KB");
        }
        return request.text(index, MAX_TEXT_BYTES);
    }

    @Override
    public final boolean accept(String keyword) {
        boolean found = hasNext() && request.is(next, keyword);
        next += found ? 1 : 0;
        return found;
    }

    @Override
    public int checkDatabase(long index) {
        if (index < 0 || index >= keyspace.databases()) {
            throw CommandException.error("DB index is out of range");
        }
        return (int) index;
    }

    @Override
    public final Key key(Bytes name) {
        return keyspace.key(name);
    }

    /** Returns the shards of the request's keys, as a bit set. */
    final long shardSet(Command command) {
        int index = command.soleKey();
        return index > 0
                ? Key.shardSet(hash(keyspace, request, index))
                : shardSet(command.lockedKeys());
    }

    /** Returns the shards of the keys that some specs find in the request, as a bit set. */
    final long shardSet(KeySpec[] specs) {
        long shardSet = 0;
        for (KeySpec spec : specs) {
            int end = spec.end(request);
            for (int index = spec.first(request); index < end; index += spec.step()) {
                shardSet |= Key.shardSet(hash(keyspace, request, index));
            }
        }
        return shardSet;
    }

    final void forEachKey(KeySpec[] specs, Consumer<Key> action) {
        for (KeySpec spec : specs) {
            int end = spec.end(request);
            for (int index = spec.first(request); index < end; index += spec.step()) {
                action.accept(keyAt(index));
            }
        }
    }

    /** Returns the hash of a word. It is computed once, and then kept as the word's note. */
    static long hash(Keyspace keyspace, Request request, int index) {
        long hash = request.note(index);
        if (hash == 0) {
            hash = keyspace.hash(request.data(), request.offset(index), request.length(index));
            request.setNote(index, hash);
        }
        return hash;
    }

    private Key keyAt(int index) {
        long hash = hash(keyspace, request, index);
        return new Key(request.data(), request.offset(index), request.length(index), hash);
    }

    private int take() {
        if (!hasNext()) {
            throw CommandException.syntax();
        }
        return next++;
    }
}
