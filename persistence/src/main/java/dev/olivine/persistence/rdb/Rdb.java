package dev.olivine.persistence.rdb;

/** The constants of the RDB format. */
final class Rdb {
    /** The last version that both Valkey 9 and Redis 8 read. */
    static final int VERSION = 11;

    static final int FIRST_VERSION_WITH_CHECKSUM = 5;
    static final String MAGIC = "REDIS";

    /** Valkey 9's format, which is version 11 with deadlines for fields. Redis cannot read it. */
    static final String VALKEY_HEADER = "VALKEY080";

    // What comes next in the file.
    static final int STRING = 0;
    static final int LIST = 1;
    static final int SET = 2;
    static final int HASH = 4;
    static final int SORTED_SET = 5;
    static final int HASH_WITH_DEADLINES = 22;
    static final int IDLE_TIME = 0xF8;
    static final int FREQUENCY = 0xF9;
    static final int AUX = 0xFA;
    static final int TABLE_SIZES = 0xFB;
    static final int DEADLINE_MILLIS = 0xFC;
    static final int DEADLINE_SECONDS = 0xFD;
    static final int SELECT = 0xFE;
    static final int END = 0xFF;

    // The first byte of a length, or of a string that is stored another way.
    static final int LENGTH_14_BITS = 0x40;
    static final int LENGTH_32_BITS = 0x80;
    static final int LENGTH_64_BITS = 0x81;
    static final int INTEGER_8_BITS = 0xC0;
    static final int INTEGER_16_BITS = 0xC1;
    static final int INTEGER_32_BITS = 0xC2;
    static final int COMPRESSED = 0xC3;

    private Rdb() {}
}
