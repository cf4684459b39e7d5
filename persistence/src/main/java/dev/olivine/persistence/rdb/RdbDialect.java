package dev.olivine.persistence.rdb;

/**
 * The RDB variants that Olivine writes. They differ only in how hash fields get their deadlines.
 */
public enum RdbDialect {
    /** The last version that both Valkey 9 and Redis 8 read. It has no deadlines for fields. */
    COMMON(11),
    REDIS(12),
    VALKEY(80);

    static final int LATEST_REDIS_VERSION = 14;

    final int version;

    RdbDialect(int version) {
        this.version = version;
    }

    static boolean isReadable(int version) {
        return (version >= 1 && version <= LATEST_REDIS_VERSION) || version == VALKEY.version;
    }

    String header() {
        return (this == VALKEY ? "VALKEY0" : "REDIS00") + version;
    }
}
