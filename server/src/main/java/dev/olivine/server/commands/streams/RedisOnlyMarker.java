package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.stream.IdempotencyState;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.StreamValue;

/**
 * Marks the RESTORE of a stream that Valkey cannot hold. A primary knows what a replica lacks by
 * the names of commands, and Valkey would skip that RESTORE in silence. So the same unit also logs
 * a command that only Redis 8.8 has, and that changes nothing.
 */
public final class RedisOnlyMarker {
    private static final Bytes XNACK = Bytes.of("XNACK");

    private RedisOnlyMarker() {}

    /** Logs the mark, if an entry needs one. */
    public static void logFor(Call call, Key key, Entry entry) {
        if (entry.type() != ValueType.STREAM) {
            return;
        }
        StreamValue stream = entry.stream();
        IdempotencyState idempotency = stream.idempotency();
        if (idempotency != null) {
            IdempotencyCommands.logLimits(call, key, idempotency.limits());
            return;
        }
        for (ConsumerGroup group : stream.groups()) {
            if (group.releasedCount() > 0) {
                // No entry has the ID 0.
                call.effects()
                        .logAs(
                                XNACK,
                                key,
                                group.name(),
                                Bytes.of("FAIL"),
                                Bytes.of("IDS"),
                                Bytes.of("1"),
                                Bytes.of("0"));
                return;
            }
        }
    }
}
