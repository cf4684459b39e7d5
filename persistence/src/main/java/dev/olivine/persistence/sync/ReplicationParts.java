package dev.olivine.persistence.sync;

import dev.olivine.persistence.backlog.ReplicationStream;

/** What replication uses of persistence, in either direction. */
public record ReplicationParts(
        ReplicationStream stream,
        StreamLifecycle lifecycle,
        SnapshotExports exports,
        SnapshotImports imports,
        ReplicaMarkers markers) {}
