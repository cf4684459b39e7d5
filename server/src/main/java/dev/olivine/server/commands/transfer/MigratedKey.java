package dev.olivine.server.commands.transfer;

import dev.olivine.persistence.rdb.FieldDeadlines;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The state of one key at one moment, as the request that gives it to another server. */
final class MigratedKey {
    final Key key;
    final List<Bytes> request;

    /** The same for Redis, if it needs another payload than Valkey. */
    final @Nullable List<Bytes> requestForRedis;

    /** The target's reply, with its type's character. */
    volatile @Nullable String reply;

    private MigratedKey(Key key, List<Bytes> request, @Nullable List<Bytes> requestForRedis) {
        this.key = key;
        this.request = request;
        this.requestForRedis = requestForRedis;
    }

    static MigratedKey of(Call call, Key key, @Nullable Entry entry, boolean replace) {
        if (entry == null) {
            return new MigratedKey(key, List.of(UnitOfWork.DEL, key), null);
        }
        long ttl = entry.expires() ? Math.max(entry.deadline() - call.keyspace().now(), 1) : 0;
        Function<RdbDialect, List<Bytes>> restore =
                dialect ->
                        List.of(
                                        DumpCommands.RESTORE,
                                        key,
                                        Bytes.of(Integers.toBytes(ttl)),
                                        DumpCommands.payload(call, entry, dialect),
                                        DumpCommands.REPLACE)
                                .subList(0, replace ? 5 : 4);
        return new MigratedKey(
                key,
                restore.apply(RdbDialect.VALKEY),
                FieldDeadlines.areIn(entry) ? restore.apply(RdbDialect.REDIS) : null);
    }

    /** Whether the target has said that it now has this state. */
    boolean hasArrived() {
        String line = reply;
        return line != null
                && (request.getFirst().equals(UnitOfWork.DEL)
                        ? line.startsWith(":")
                        : line.equals("+OK"));
    }

    long bytes() {
        return Stream.concat(
                        request.stream(), Stream.ofNullable(requestForRedis).flatMap(List::stream))
                .mapToLong(Bytes::length)
                .sum();
    }
}
