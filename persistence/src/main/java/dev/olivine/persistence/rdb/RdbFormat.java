package dev.olivine.persistence.rdb;

/** The constants of the RDB format. Redis and Valkey agree on them up to version 11. */
final class RdbFormat {
    static final int FIRST_VERSION_WITH_CHECKSUM = 5;

    // The forms of a value.
    static final int STRING = 0;
    static final int LIST = 1;
    static final int SET = 2;
    static final int SORTED_SET_TEXT_SCORES = 3;
    static final int HASH = 4;
    static final int SORTED_SET = 5;
    static final int MODULE_PRERELEASE = 6;
    static final int MODULE = 7;
    static final int HASH_ZIPMAP = 9;
    static final int LIST_ZIPLIST = 10;
    static final int SET_INTSET = 11;
    static final int SORTED_SET_ZIPLIST = 12;
    static final int HASH_ZIPLIST = 13;
    static final int LIST_OF_ZIPLISTS = 14;
    static final int STREAM_1 = 15;
    static final int HASH_LISTPACK = 16;
    static final int SORTED_SET_LISTPACK = 17;
    static final int LIST_OF_LISTPACKS = 18;
    static final int STREAM_2 = 19;
    static final int SET_LISTPACK = 20;
    static final int STREAM_3 = 21;

    /** Valkey's. Release candidates of Redis 7.4 gave the number to another layout. */
    static final int HASH_WITH_DEADLINES = 22;

    // Only Redis's.
    static final int TIMED_HASH_LISTPACK_PRERELEASE = 23;
    static final int TIMED_HASH = 24;
    static final int TIMED_HASH_LISTPACK = 25;
    static final int STREAM_4 = 26;
    static final int STREAM_5 = 27;
    static final int ARRAY = 28;

    // The other records of a file.
    /** To Redis, a module's data about a key. To Valkey, a slot that is being imported. */
    static final int KEY_METADATA_OR_SLOT_IMPORT = 0xF3;

    static final int SLOT_SIZES = 0xF4;
    static final int LIBRARY = 0xF5;
    static final int LIBRARY_PRERELEASE = 0xF6;
    static final int MODULE_AUX = 0xF7;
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

    private RdbFormat() {}
}
