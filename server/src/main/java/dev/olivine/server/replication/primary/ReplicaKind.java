package dev.olivine.server.replication.primary;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.rdb.RdbDialect;
import dev.olivine.server.session.SyncOptions;
import dev.olivine.storage.keyspace.Snapshot;

import java.util.List;
import java.util.stream.Stream;

/**
 * What a replica is, as its handshake shows, and so what it can hold. Valkey and Redis skip a
 * command that they reject and go on as if in step. So a replica is never sent one: it is dropped,
 * with the command's name in the log, and then needs a full sync. That is refused for as long as
 * the data has something that it cannot hold.
 */
enum ReplicaKind {
    OLIVINE("Olivine"),
    VALKEY("Valkey"),
    OLD_VALKEY("Valkey before 9"),

    /** Only Valkey announces a version, so every other replica is taken for a current Redis. */
    REDIS("Redis");

    private static final int FIRST_VALKEY_WITH_FIELD_DEADLINES = 9;

    final String product;

    ReplicaKind(String product) {
        this.product = product;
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

    /** Returns what a stream may hold, and such a replica would reject. */
    List<UnknownForm> unknownForms() {
        return switch (this) {
            case OLIVINE -> List.of();
            case VALKEY -> UnknownForm.onlyOfRedis();
            case REDIS -> UnknownForm.onlyOfValkey();
            case OLD_VALKEY ->
                    Stream.of(
                                    UnknownForm.newInValkey9(),
                                    UnknownForm.onlyOfRedis(),
                                    UnknownForm.onlyOfValkey())
                            .flatMap(List::stream)
                            .toList();
        };
    }

    /** Returns the oldest dialect that holds all of a snapshot and that such a replica reads. */
    RdbDialect dialectFor(Snapshot snapshot) throws DataException {
        if (snapshot.hasRedisOnlyStreams() && (this == VALKEY || this == OLD_VALKEY)) {
            throw cannotHold("streams with the state of XNACK, XCFGSET or XADD IDMP");
        } else if (snapshot.hasFieldDeadlines() && this == OLD_VALKEY) {
            throw cannotHold("hash fields with a TTL");
        }
        RdbDialect dialect = RdbDialect.of(snapshot);
        return dialect == RdbDialect.VALKEY && this == REDIS ? RdbDialect.REDIS : dialect;
    }

    private DataException cannotHold(String what) {
        return new DataException("the data has " + what + ", which " + product + " cannot hold");
    }
}
