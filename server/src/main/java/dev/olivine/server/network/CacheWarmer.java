package dev.olivine.server.network;

import dev.olivine.protocol.Lookahead;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestReader;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Prefetcher;

/**
 * Feeds a {@link Prefetcher} the first arguments of a pipeline, most of which are keys and members.
 */
final class CacheWarmer implements Lookahead.Visitor {
    private final RequestReader reader;
    private final Keyspace keyspace;
    private final Prefetcher prefetcher;

    CacheWarmer(RequestReader reader, Keyspace keyspace) {
        this.reader = reader;
        this.keyspace = keyspace;
        this.prefetcher = new Prefetcher(keyspace);
    }

    /** Warms the cache for a request and those behind it, and returns how many are behind it. */
    int warm(Request first, int database) {
        if (reader.buffered() == 0 || !reader.holds(first)) {
            return 0;
        }
        int words = Math.min(first.count(), Lookahead.LAST_WORD + 1);
        for (int word = 1;
                word < words && first.length(word) <= Lookahead.MAX_ARGUMENT_BYTES;
                word++) {
            accept(word, first.data(), first.offset(word), first.length(word));
        }
        int behind = reader.lookAhead(Prefetcher.BATCH - 1, this);
        prefetcher.fetch(database, first.data());
        return behind;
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
