package dev.olivine.server.commands.transfer;

import dev.olivine.persistence.rdb.FieldDeadlines;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** One key's state at one moment, held as the RESTORE or DEL that reproduces it on the target. */
final class MigratedKey {
    final Key key;
    final List<Bytes> request;

    /** The request to send to Redis, or null if Redis can load the same payload as Valkey. */
    final @Nullable List<Bytes> requestForRedis;

    /** The target's reply line, including its RESP type character, or null if none has come. */
    volatile @Nullable String reply;

    private final boolean isDeletion;

    private MigratedKey(
            Key key,
            boolean isDeletion,
            List<Bytes> request,
            @Nullable List<Bytes> requestForRedis) {
        this.isDeletion = isDeletion;
        this.key = key;
        this.request = request;
        this.requestForRedis = requestForRedis;
    }

    static MigratedKey of(ServerCall call, Key key, @Nullable Entry entry, boolean replace) {
        if (entry == null) {
            return new MigratedKey(key, true, List.of(UnitOfWork.DEL, key), null);
        }
        long ttl = entry.expires() ? Math.max(entry.deadline() - call.now(), 1) : 0;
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
                false,
                restore.apply(RdbDialect.VALKEY),
                FieldDeadlines.areIn(entry) ? restore.apply(RdbDialect.REDIS) : null);
    }

    /** Returns whether the target has acknowledged the request. */
    boolean hasArrived() {
        String line = reply;
        return line != null && (isDeletion ? line.startsWith(":") : line.equals("+OK"));
    }

    /**
     * Returns whether to retry with {@link #requestForRedis}. Redis rejects Valkey's payload with
     * the generic code ERR. Codes such as BUSYKEY, OOM and NOPERM have nothing to do with the
     * payload.
     */
    boolean needsRetryForRedis() {
        String line = reply;
        return requestForRedis != null && line != null && line.startsWith("-ERR ");
    }

    long bytes() {
        return Stream.concat(
                        request.stream(), Stream.ofNullable(requestForRedis).flatMap(List::stream))
                .mapToLong(Bytes::length)
                .sum();
    }
}
