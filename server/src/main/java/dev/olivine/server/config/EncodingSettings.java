package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;

import dev.olivine.server.config.value.SettingType;
import dev.olivine.storage.stream.IdempotencyLimits;

/** The part of the {@link SettingCatalog} that is about when a value leaves its compact form. */
public final class EncodingSettings {
    public final Setting<Long> hashMaxListpackEntries =
            SettingCatalog.declare(
                    "hash-max-listpack-entries hash-max-ziplist-entries",
                    SettingType.size(0),
                    512L,
                    CHANGEABLE,
                    "The most fields of a packed hash.");
    public final Setting<Long> hashMaxListpackValue =
            SettingCatalog.declare(
                    "hash-max-listpack-value hash-max-ziplist-value",
                    SettingType.size(0),
                    64L,
                    CHANGEABLE,
                    "The longest field or value of a packed hash that is over 8 KB.");
    public final Setting<Long> setMaxListpackEntries =
            SettingCatalog.declare(
                    "set-max-listpack-entries",
                    SettingType.size(0),
                    128L,
                    CHANGEABLE,
                    "The most members of a packed set.");
    public final Setting<Long> setMaxListpackValue =
            SettingCatalog.declare(
                    "set-max-listpack-value",
                    SettingType.size(0),
                    64L,
                    CHANGEABLE,
                    "The longest member of a packed set that is over 8 KB.");
    public final Setting<Integer> setMaxIntsetEntries =
            SettingCatalog.declare(
                    "set-max-intset-entries",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    512,
                    CHANGEABLE,
                    "The most members of a packed set of integers.");
    public final Setting<Long> zsetMaxListpackEntries =
            SettingCatalog.declare(
                    "zset-max-listpack-entries zset-max-ziplist-entries",
                    SettingType.size(0),
                    128L,
                    CHANGEABLE,
                    "The most members of a packed sorted set.");
    public final Setting<Long> zsetMaxListpackValue =
            SettingCatalog.declare(
                    "zset-max-listpack-value zset-max-ziplist-value",
                    SettingType.size(0),
                    64L,
                    CHANGEABLE,
                    "The longest member of a packed sorted set that is over 8 KB.");
    public final Setting<Long> streamNodeMaxEntries =
            SettingCatalog.declare(
                    "stream-node-max-entries",
                    SettingType.size(0),
                    100L,
                    CHANGEABLE,
                    "The most entries in a page of a stream. 0 is no limit.");
    public final Setting<Long> streamNodeMaxBytes =
            SettingCatalog.declare(
                    "stream-node-max-bytes",
                    SettingType.size(0),
                    4096L,
                    CHANGEABLE,
                    "The size of a page of a stream, up to 64 KB, which 0 also means.");
    public final Setting<Integer> streamIdmpDuration =
            SettingCatalog.declare(
                    "stream-idmp-duration",
                    SettingType.integer(1, IdempotencyLimits.MAX_DURATION_SECONDS),
                    IdempotencyLimits.DEFAULT.durationSeconds(),
                    CHANGEABLE,
                    "How many seconds a stream remembers a producer's message, unless XCFGSET"
                            + " says.");
    public final Setting<Integer> streamIdmpMaxsize =
            SettingCatalog.declare(
                    "stream-idmp-maxsize",
                    SettingType.integer(1, IdempotencyLimits.MAX_SIZE),
                    IdempotencyLimits.DEFAULT.maxSize(),
                    CHANGEABLE,
                    "How many messages of each producer a stream remembers, unless XCFGSET says.");
    public final Setting<Integer> listMaxListpackSize =
            SettingCatalog.declare(
                    "list-max-listpack-size list-max-ziplist-size",
                    SettingType.integer(Integer.MIN_VALUE, Integer.MAX_VALUE),
                    -2,
                    CHANGEABLE,
                    "The most elements of a packed list, in 8 KB. -1 to -5 allow 128 elements in 4"
                            + " to 60 KB.");
    public final Setting<Long> hllSparseMaxBytes =
            SettingCatalog.declare(
                    "hll-sparse-max-bytes",
                    SettingType.size(0),
                    3000L,
                    CHANGEABLE,
                    "The size past which a sparse HyperLogLog turns into a dense one of 12 KB.");

    EncodingSettings() {}
}
