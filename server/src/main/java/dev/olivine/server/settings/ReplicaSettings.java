package dev.olivine.server.settings;

import static dev.olivine.server.settings.Setting.Access.CHANGEABLE;
import static dev.olivine.server.settings.Setting.Access.IMMUTABLE;

import java.util.Optional;

/** The part of the {@link Catalog} that is about following a primary. */
public final class ReplicaSettings {
    public final Setting<Optional<Endpoint>> primary =
            Catalog.declare(
                    "replicaof slaveof",
                    Type.endpoint(),
                    Optional.empty(),
                    IMMUTABLE,
                    "The Redis or Valkey to [follow](replication.md). REPLICAOF changes it.");
    public final Setting<String> user =
            Catalog.declare(
                    "masteruser primaryuser",
                    Type.text(),
                    "",
                    CHANGEABLE,
                    "The user to log in to the primary as. Empty is its default user.");
    public final Setting<String> password =
            Catalog.declare(
                    "masterauth primaryauth",
                    Type.password(),
                    "",
                    CHANGEABLE,
                    "That user's password. Empty is none.");
    public final Setting<Integer> timeout =
            Catalog.declare(
                    "repl-timeout",
                    Type.integer(1, Integer.MAX_VALUE),
                    60,
                    CHANGEABLE,
                    "Seconds of silence after which a primary, or the taker of a backup, counts as"
                            + " gone.");
    public final Setting<Boolean> readOnly =
            Catalog.declare(
                    "replica-read-only slave-read-only",
                    Type.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Refuses clients' writes while following a primary.");
    public final Setting<Boolean> serveStaleData =
            Catalog.declare(
                    "replica-serve-stale-data slave-serve-stale-data",
                    Type.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Serves the data that it has while the link to the primary is down.");

    ReplicaSettings() {}
}
