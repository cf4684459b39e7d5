package dev.olivine.server.network;

import dev.olivine.protocol.Lookahead;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Prefetcher;

/** Feeds a {@link Prefetcher} the first arguments of a pipeline, most of which are keys. */
final class CacheWarmer {
    private final RequestReader reader;
    private final Prefetcher prefetcher;
    private final Lookahead.Visitor toPrefetcher;

    CacheWarmer(RequestReader reader, Keyspace keyspace) {
        this.reader = reader;
        this.prefetcher = new Prefetcher(keyspace);
        this.toPrefetcher = prefetcher::add;
    }

    /** Warms the cache for a request and those behind it, and returns how many are behind it. */
    int warm(Request first, int database) {
        if (reader.buffered() == 0) {
            return 0;
        }
        if (first.count() > 1 && first.length(1) <= Lookahead.MAX_ARGUMENT_BYTES) {
            prefetcher.add(first.data(), first.offset(1), first.length(1));
        }
        int behind = reader.lookAhead(Prefetcher.BATCH - 1, toPrefetcher);
        prefetcher.fetch(database);
        return behind;
    }
}
