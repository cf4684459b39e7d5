package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;
import static dev.olivine.server.config.Setting.Access.PROTECTED;

import dev.olivine.server.config.value.AppendFsync;
import dev.olivine.server.config.value.SavePoint;
import dev.olivine.server.config.value.SettingType;

import java.nio.file.Path;
import java.util.List;

/**
 * The part of the {@link SettingCatalog} that is about the data directory, the log and the dump.
 */
public final class PersistenceSettings {
    public final Setting<Path> dir =
            SettingCatalog.declare(
                    "dir",
                    SettingType.directory(),
                    Path.of("").toAbsolutePath(),
                    PROTECTED,
                    "The data directory, created at the start if it is missing.");
    public final Setting<String> dbFileName =
            SettingCatalog.declare(
                    "dbfilename",
                    SettingType.fileName(),
                    "dump.rdb",
                    PROTECTED,
                    "The snapshot file in `dir`.");
    public final Setting<Boolean> appendOnly =
            SettingCatalog.declare(
                    "appendonly",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Keeps every write in the append-only log. If it is not set, it is on, unless"
                            + " `save` is `\"\"`: [that is a"
                            + " cache](../operate/persistence.md#choosing-what-is-kept).");
    public final Setting<AppendFsync> appendFsync =
            SettingCatalog.declare(
                    "appendfsync",
                    SettingType.choice(
                            List.of(AppendFsync.EVERYSEC, AppendFsync.ALWAYS, AppendFsync.NO)),
                    AppendFsync.EVERYSEC,
                    CHANGEABLE,
                    "Forces the log to disk once a second, before each reply, or when the "
                            + "system chooses.");
    public final Setting<String> appendFileName =
            SettingCatalog.declare(
                    "appendfilename",
                    SettingType.fileName(),
                    "appendonly.aof",
                    IMMUTABLE,
                    "How the names of the log's files begin.");
    public final Setting<String> appendDirName =
            SettingCatalog.declare(
                    "appenddirname",
                    SettingType.fileName(),
                    "appendonlydir",
                    IMMUTABLE,
                    "The log's directory in `dir`.");
    public final Setting<Integer> autoAofRewritePercentage =
            SettingCatalog.declare(
                    "auto-aof-rewrite-percentage",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    100,
                    CHANGEABLE,
                    "Rewrites the log when it has grown by this much since the last rewrite. "
                            + "0 is never.");
    public final Setting<Long> autoAofRewriteMinSize =
            SettingCatalog.declare(
                    "auto-aof-rewrite-min-size",
                    SettingType.size(0),
                    64L << 20,
                    CHANGEABLE,
                    "A smaller log is not rewritten automatically.");
    public final Setting<String> aofRewriteCron =
            SettingCatalog.declare(
                    "aof-rewrite-cron",
                    SettingType.cron(),
                    "",
                    CHANGEABLE,
                    "Also rewrites the log at these times, in the JVM's time zone. Empty is"
                            + " never.");
    public final Setting<Integer> aofFlushUndoTime =
            SettingCatalog.declare(
                    "aof-flush-undo-time",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    86_400,
                    CHANGEABLE,
                    "Seconds for which a log that holds a FLUSHALL or FLUSHDB outlives an automatic"
                            + " rewrite, so that the flush can be undone.");
    public final Setting<Boolean> aofLoadTruncated =
            SettingCatalog.declare(
                    "aof-load-truncated",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Repairs a log whose last write was torn. With `no`, such a log stops the"
                            + " start.");
    public final Setting<List<SavePoint>> save =
            SettingCatalog.declare(
                    "save",
                    SettingType.savePoints(),
                    List.of(
                            new SavePoint(3600, 1),
                            new SavePoint(300, 100),
                            new SavePoint(60, 10_000)),
                    CHANGEABLE,
                    "Saves the dump when both numbers of a pair are reached, and at shutdown. Empty"
                            + " is never. If it is not set, the default holds only with `appendonly"
                            + " no`.");
    public final Setting<Boolean> stopWritesOnBgsaveError =
            SettingCatalog.declare(
                    "stop-writes-on-bgsave-error",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Refuses writes while scheduled snapshots fail.");

    PersistenceSettings() {}
}
