package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;

import dev.olivine.server.config.value.SettingType;

/** The part of the {@link SettingCatalog} that is about serving replicas. */
public final class PrimarySettings {
    public final Setting<Long> backlogSize =
            SettingCatalog.declare(
                    "repl-backlog-size",
                    SettingType.size(0),
                    0L,
                    CHANGEABLE,
                    "How much of the stream is [kept](../operate/replication.md#the-backlog) for"
                            + " replicas that are away. 0 is 256mb on disk, or 10mb in memory.");

    public final Setting<Integer> backlogTtl =
            SettingCatalog.declare(
                    "repl-backlog-ttl",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    3600,
                    CHANGEABLE,
                    "Seconds with no replica after which a primary drops its backlog. 0 is never.");

    public final Setting<Integer> pingPeriod =
            SettingCatalog.declare(
                    "repl-ping-replica-period repl-ping-slave-period",
                    SettingType.integer(1, Integer.MAX_VALUE),
                    10,
                    CHANGEABLE,
                    "Seconds between pings to replicas. Keep it below their `repl-timeout`.");

    public final Setting<Integer> minReplicasToWrite =
            SettingCatalog.declare(
                    "min-replicas-to-write min-slaves-to-write",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    0,
                    CHANGEABLE,
                    "A primary with fewer good replicas refuses writes with `-NOREPLICAS`.");

    public final Setting<Integer> minReplicasMaxLag =
            SettingCatalog.declare(
                    "min-replicas-max-lag min-slaves-max-lag",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    10,
                    CHANGEABLE,
                    "A replica is good if it was heard from within so many seconds. 0 switches the"
                            + " rule off.");

    public final Setting<Boolean> replicasHaveModules =
            SettingCatalog.declare(
                    "replicas-have-modules",
                    SettingType.yesOrNo(),
                    false,
                    CHANGEABLE,
                    "Whether replicas that are Redis or Valkey have the modules for JSON and other"
                            + " extensions. Otherwise they are refused such data.");

    PrimarySettings() {}
}
