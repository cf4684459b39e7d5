package dev.olivine.server.replication.primary;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.server.session.SyncOptions;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * What a replica is, as its handshake shows, and so what it can hold. Valkey and Redis skip a
 * command that they do not know and go on as if in step. So a replica is never sent one: it is
 * dropped, with the command's name in the log.
 */
enum ReplicaKind {
    OLIVINE("Olivine", RdbDialect.VALKEY, ""),
    VALKEY("Valkey", RdbDialect.VALKEY, Lacks.REDIS_8),
    OLD_VALKEY("Valkey before 9", null, Lacks.REDIS_8 + " " + Lacks.VALKEY_9),

    /** Only Valkey announces a version, so every other replica is taken for a current Redis. */
    REDIS("Redis", RdbDialect.REDIS, "delifeq");

    /** An enum's constants cannot refer to its own static fields. */
    private static final class Lacks {
        static final String REDIS_8 = "delex increx xackdel xcfgset xdelex xidmprecord xnack";
        static final String VALKEY_9 =
                "delifeq hexpire hexpireat hgetdel hgetex hpersist hpexpire hpexpireat hsetex"
                        + " msetex";
    }

    private static final int FIRST_VALKEY_WITH_FIELD_DEADLINES = 9;

    final String product;
    private final @Nullable RdbDialect forFieldDeadlines;
    private final String unknownCommands;

    ReplicaKind(String product, @Nullable RdbDialect forFieldDeadlines, String unknownCommands) {
        this.product = product;
        this.forFieldDeadlines = forFieldDeadlines;
        this.unknownCommands = unknownCommands;
    }

    static ReplicaKind of(SyncOptions options) {
        if (options.has(SyncOptions.Capability.OLIVINE)) {
            return OLIVINE;
        } else if (options.valkeyMajorVersion() == 0) {
            return REDIS;
        }
        return options.valkeyMajorVersion() < FIRST_VALKEY_WITH_FIELD_DEADLINES
                ? OLD_VALKEY
                : VALKEY;
    }

    /** Returns the write commands, in lower case, that Olivine has and such a replica lacks. */
    List<String> unknownCommands() {
        return unknownCommands.isEmpty() ? List.of() : List.of(unknownCommands.split(" ", -1));
    }

    RdbDialect dialectFor(Snapshot snapshot) throws DataException {
        if (snapshot.hasRedisOnlyStreams()) {
            if (this == VALKEY || this == OLD_VALKEY) {
                throw new DataException(
                        "the data has a stream that uses XNACK or idempotent XADD, which "
                                + product
                                + " cannot hold");
            }
            return RdbDialect.REDIS_8_8;
        } else if (!snapshot.hasFieldDeadlines()) {
            return RdbDialect.COMMON;
        } else if (forFieldDeadlines == null) {
            throw new DataException(
                    "the data has hash fields with a TTL, which " + product + " cannot hold");
        }
        return forFieldDeadlines;
    }
}
