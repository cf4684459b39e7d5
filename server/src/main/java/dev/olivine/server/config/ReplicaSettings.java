package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import dev.olivine.server.config.value.Endpoint;
import dev.olivine.server.config.value.SettingType;

import java.util.Optional;

/** The part of the {@link SettingCatalog} that is about following a primary. */
public final class ReplicaSettings {
    public final Setting<Optional<Endpoint>> primary =
            SettingCatalog.declare(
                    "replicaof slaveof",
                    SettingType.endpoint(),
                    Optional.empty(),
                    IMMUTABLE,
                    "The primary to [follow](../operate/replication.md). REPLICAOF changes"
                            + " it.");
    public final Setting<String> user =
            SettingCatalog.declare(
                    "masteruser primaryuser",
                    SettingType.text(),
                    "",
                    CHANGEABLE,
                    "The user to log in to the primary as. Empty is its default user.");
    public final Setting<String> password =
            SettingCatalog.declare(
                    "masterauth primaryauth",
                    SettingType.password(),
                    "",
                    CHANGEABLE,
                    "That user's password. Empty is none.");
    public final Setting<Integer> timeout =
            SettingCatalog.declare(
                    "repl-timeout",
                    SettingType.integer(1, Integer.MAX_VALUE),
                    60,
                    CHANGEABLE,
                    "Seconds of silence after which a primary, a replica or the taker of a backup,"
                            + " counts as gone.");
    public final Setting<Boolean> readOnly =
            SettingCatalog.declare(
                    "replica-read-only slave-read-only",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Refuses clients' writes while following a primary.");
    public final Setting<Boolean> serveStaleData =
            SettingCatalog.declare(
                    "replica-serve-stale-data slave-serve-stale-data",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Serves the data that it has while the link to the primary is down.");

    public final Setting<Integer> priority =
            SettingCatalog.declare(
                    "replica-priority slave-priority",
                    SettingType.integer(0, Integer.MAX_VALUE),
                    100,
                    CHANGEABLE,
                    "Sentinel promotes the replica with the lowest, and never one with 0.");

    public final Setting<Boolean> announced =
            SettingCatalog.declare(
                    "replica-announced",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Lets Sentinel tell clients of this replica.");

    public final Setting<String> announceHost =
            SettingCatalog.declare(
                    "replica-announce-ip slave-announce-ip",
                    SettingType.hostOrEmpty(),
                    "",
                    CHANGEABLE,
                    "The address or name by which the primary lists this replica. Empty is the one"
                            + " that it connects from.");

    public final Setting<Integer> announcePort =
            SettingCatalog.declare(
                    "replica-announce-port slave-announce-port",
                    SettingType.integer(0, 65_535),
                    0,
                    CHANGEABLE,
                    "The port that goes with it. 0 is the one that it listens on.");

    ReplicaSettings() {}
}
