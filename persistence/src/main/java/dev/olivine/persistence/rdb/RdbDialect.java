package dev.olivine.persistence.rdb;

import dev.olivine.storage.keyspace.Snapshot;

/**
 * The RDB variants that Olivine writes. They differ in how hash fields get their deadlines, and in
 * whether a stream may have released entries and idempotency.
 */
public enum RdbDialect {
    /** The last version that both Valkey 9 and Redis 8 read. It has no deadlines for fields. */
    COMMON(11),
    REDIS(12),
    VALKEY(80),
    /** The only one that holds all that a stream can have. Redis reads it from 8.8 on. */
    REDIS_8_8(14);

    static final int LATEST_REDIS_VERSION = 14;

    final int version;

    RdbDialect(int version) {
        this.version = version;
    }

    /** Returns the dialect for a file that is to hold all of a snapshot. */
    public static RdbDialect of(Snapshot snapshot) {
        if (snapshot.hasRedisOnlyStreams()) {
            return REDIS_8_8;
        }
        return snapshot.hasFieldDeadlines() ? VALKEY : COMMON;
    }

    /** Returns whether this dialect can hold all of a snapshot. */
    public boolean holds(Snapshot snapshot) {
        return (this == REDIS_8_8 || !snapshot.hasRedisOnlyStreams())
                && (this != COMMON || !snapshot.hasFieldDeadlines());
    }

    /** Returns whether Valkey refuses a file or a payload of some version, and Redis reads it. */
    public static boolean isOnlyOfRedis(int version) {
        return version > COMMON.version && version < VALKEY.version;
    }

    /** Returns whether Redis refuses a file or a payload of some version, and Valkey reads it. */
    public static boolean isOnlyOfValkey(int version) {
        return version >= VALKEY.version;
    }

    static boolean isReadable(int version) {
        return (version >= 1 && version <= LATEST_REDIS_VERSION) || version == VALKEY.version;
    }

    String header() {
        return (this == VALKEY ? "VALKEY0" : "REDIS00") + version;
    }
}
