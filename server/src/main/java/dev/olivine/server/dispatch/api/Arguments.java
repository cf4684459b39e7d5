package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.Prefetcher;

import org.jspecify.annotations.Nullable;

import java.util.function.Consumer;
import java.util.function.Predicate;

/** A cursor over a request's arguments. Reading past the last is a syntax error. */
public sealed class Arguments permits Call {
    private static final String NOT_AN_INTEGER = "value is not an integer or out of range";

    /** The longest name, option or setting. Keys and values are not text. */
    private static final int MAX_TEXT_BYTES = 64 * 1024;

    private static final int MAX_KEPT_BYTES = 1024;

    /** Each has a bit in an int, and its keys fit in one prefetch if values lie between them. */
    private static final int HASHED_WORDS = Integer.SIZE;

    final Keyspace keyspace;
    private final Request none = Request.of();
    private Request request = none;
    private int next;

    // The first keys are hashed once, to pick their shards, and kept for the command.
    private final long[] hashes = new long[HASHED_WORDS];
    private int hashedWords;
    private @Nullable Prefetcher prefetcher;

    Arguments(Keyspace keyspace) {
        this.keyspace = keyspace;
    }

    @SuppressWarnings("ReferenceEquality") // Spares a write barrier: a reader reuses its request.
    public final void read(Request request) {
        if (this.request != request) {
            this.request = request;
        }
        next = 1;
        hashedWords = 0;
    }

    /** A queued or inline request has bytes of its own, which nobody counts once it has run. */
    public final void forgetLargeRequest() {
        if (request.size() > MAX_KEPT_BYTES) {
            request = none;
        }
    }

    public final Request request() {
        return request;
    }

    public final boolean hasNext() {
        return next < request.count();
    }

    public final int remaining() {
        return request.count() - next;
    }

    /** The index of the next word. */
    public final int position() {
        return next;
    }

    public final void seek(int position) {
        next = position;
    }

    public final Key nextKey() {
        return key(take());
    }

    public final Bytes nextBytes() {
        return bytes(take());
    }

    public final String nextText() {
        int index = take();
        if (request.length(index) > MAX_TEXT_BYTES) {
            throw CommandException.error("a name or option cannot be longer than 64 KB");
        }
        return request.text(index, MAX_TEXT_BYTES);
    }

    public final long nextLong() {
        return nextLong(NOT_AN_INTEGER);
    }

    public final long nextLong(String errorMessage) {
        return parseLong(nextBytes(), errorMessage);
    }

    /** Reads the number of a database that exists. */
    public final int nextDatabase() {
        long index = nextLong();
        if (index != (int) index) {
            throw CommandException.error(
                    "value is out of range, value must between -2147483648 and 2147483647");
        }
        return checkDatabase(index);
    }

    public int checkDatabase(long index) {
        if (index < 0 || index >= keyspace.databases()) {
            throw CommandException.error("DB index is out of range");
        }
        return (int) index;
    }

    /** Steps over the next word if it is this keyword, in any letter case. */
    public final boolean accept(String keyword) {
        boolean found = hasNext() && request.is(next, keyword);
        next += found ? 1 : 0;
        return found;
    }

    /** Gives each remaining word to an action, and counts those for which it returns true. */
    public final int countRest(Predicate<Bytes> action) {
        int count = 0;
        while (hasNext()) {
            count += action.test(nextBytes()) ? 1 : 0;
        }
        return count;
    }

    public final void expectEnd() {
        if (hasNext()) {
            throw CommandException.syntax();
        }
    }

    public static long parseLong(Bytes text) {
        return parseLong(text, NOT_AN_INTEGER);
    }

    public static long parseLong(Bytes text, String errorMessage) {
        try {
            return Integers.parse(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            throw CommandException.error(errorMessage);
        }
    }

    /** The shards of the keys that some specs find in the request. */
    public final long shardSet(KeySpec[] specs) {
        long shardSet = 0;
        for (KeySpec spec : specs) {
            int end = spec.end(request);
            for (int index = spec.first(request); index < end; index += spec.step()) {
                long hash = hash(index);
                if (index < HASHED_WORDS) {
                    hashes[index] = hash;
                    hashedWords |= 1 << index;
                }
                shardSet |= Key.shardSet(hash);
            }
        }
        return shardSet;
    }

    /**
     * Lets the cache misses of the keys that {@link #shardSet} has found overlap, if they are
     * several.
     */
    public final void prefetchKeys(int database) {
        if (Integer.bitCount(hashedWords) > 2) {
            if (prefetcher == null) {
                prefetcher = new Prefetcher(keyspace);
            }
            for (int rest = hashedWords, added = 0;
                    rest != 0 && added < Prefetcher.BATCH;
                    rest &= rest - 1, added++) {
                prefetcher.add(hashes[Integer.numberOfTrailingZeros(rest)]);
            }
            prefetcher.fetch(database, request.data());
        }
    }

    public final void forEachKey(KeySpec[] specs, Consumer<Key> action) {
        for (KeySpec spec : specs) {
            int end = spec.end(request);
            for (int index = spec.first(request); index < end; index += spec.step()) {
                action.accept(key(index));
            }
        }
    }

    /** A key that is not an argument. Only a command that locks every shard can use it. */
    public final Key key(Bytes name) {
        return keyspace.key(name);
    }

    private Key key(int index) {
        long hash =
                index < HASHED_WORDS && (hashedWords & 1 << index) != 0
                        ? hashes[index]
                        : hash(index);
        return new Key(request.data(), request.offset(index), request.length(index), hash);
    }

    private long hash(int index) {
        return keyspace.hash(request.data(), request.offset(index), request.length(index));
    }

    private Bytes bytes(int index) {
        return new Bytes(request.data(), request.offset(index), request.length(index));
    }

    private int take() {
        if (!hasNext()) {
            throw CommandException.syntax();
        }
        return next++;
    }
}
