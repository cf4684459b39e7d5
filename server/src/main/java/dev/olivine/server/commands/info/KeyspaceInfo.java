package dev.olivine.server.commands.info;

import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import java.util.ArrayList;
import java.util.List;

/**
 * Writes INFO's Keyspace section. A cluster's node reports the slot groups that it leads as db0.
 */
public record KeyspaceInfo(Keyspace keyspace) implements InfoSection.Writer {
    @Override
    public void write(InfoSection section, LockedKeyspace locked) {
        List<Database> databases = new ArrayList<>();
        for (int index = 0; index < keyspace.databases(); index++) {
            Database db = locked.database(index);
            if (!db.isMirror() && db.size() > 0) {
                databases.add(db);
            }
        }
        if (keyspace.isPartitioned()) {
            addDatabase(section, 0, databases);
        } else {
            databases.forEach(db -> addDatabase(section, db.index(), List.of(db)));
        }
    }

    private static void addDatabase(InfoSection section, int index, List<Database> parts) {
        long keys = parts.stream().mapToLong(Database::size).sum();
        if (keys > 0) {
            long expiring = parts.stream().mapToLong(Database::expiring).sum();
            double meanTtl =
                    parts.stream()
                            .mapToDouble(
                                    db ->
                                            db.meanTtlMillis()
                                                    * (db.expiring()
                                                            / (double) Math.max(expiring, 1)))
                            .sum();
            section.field(
                    "db" + index,
                    "keys=" + keys + ",expires=" + expiring + ",avg_ttl=" + (long) meanTtl);
        }
    }
}
