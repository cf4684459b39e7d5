package dev.olivine.persistence.log;

import dev.olivine.protocol.PipelineLookahead;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.Prefetcher;

/**
 * Feeds a {@link Prefetcher} the first arguments of a pipeline or a log, most of which are keys and
 * members.
 */
public final class RequestPrefetcher implements PipelineLookahead.Visitor {
    /**
     * This many requests are skipped after a run on one key, such as pushes to a queue, where
     * prefetching gains nothing.
     */
    private static final int SKIPPED_REQUESTS = 256;

    private final RequestReader reader;
    private final Keyspace keyspace;
    private final Prefetcher prefetcher;

    /** Counts the coming requests that were prefetched already or are to be skipped. */
    private int covered;

    public RequestPrefetcher(RequestReader reader, Keyspace keyspace) {
        this.reader = reader;
        this.keyspace = keyspace;
        this.prefetcher = new Prefetcher(keyspace);
    }

    /** Prefetches for the requests that are buffered. Call it before each request is run. */
    public void before(Request request, int database) {
        if (covered > 0) {
            covered--;
        } else if (reader.buffered() > 0 && reader.holds(request)) {
            covered = prefetch(request, database);
        }
    }

    private int prefetch(Request first, int database) {
        int words = Math.min(first.count(), PipelineLookahead.LAST_WORD + 1);
        for (int word = 1;
                word < words && first.length(word) <= PipelineLookahead.MAX_ARGUMENT_BYTES;
                word++) {
            accept(word, first.data(), first.offset(word), first.length(word));
        }
        int behind = reader.lookAhead(Prefetcher.BATCH - 1, this);
        boolean helped = prefetcher.fetch(database, first.data());
        return helped || behind < Prefetcher.BATCH / 2 ? behind : SKIPPED_REQUESTS;
    }

    @Override
    public void accept(int word, byte[] buffer, int offset, int length) {
        if (word == 1) {
            prefetcher.add(keyspace.hash(buffer, offset, length));
        } else {
            prefetcher.addFollowing(word - 1, offset, length);
        }
    }
}
