package dev.olivine.server;

import dev.olivine.persistence.tools.DirectoryChecker;
import dev.olivine.persistence.tools.PointInTimeRestore;
import dev.olivine.server.commands.admin.LiveSettings;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.storage.ValueSupplier;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.function.Consumer;

/** Works on a data directory as a server with these settings sees it, but starts none. */
public final class OfflineTools {
    private final Settings settings;
    private final Environment environment;
    private final Consumer<String> report;
    private final long maxBytes;

    /** Makes one that reports a line at a time. */
    public OfflineTools(Settings settings, Environment environment, Consumer<String> report) {
        this.settings = settings;
        this.environment = environment;
        this.report = report;
        this.maxBytes = environment.planHeap(settings).loadBytes() / 2;
    }

    /** Verifies every file, and then loads the data. Returns whether all is well. */
    public boolean check(boolean repair) throws IOException {
        DirectoryChecker inspector =
                new DirectoryChecker(
                        environment.disk(), ServerAssembly.layout(settings), maxBytes, report);
        boolean sound = inspector.check();
        if (repair && inspector.repair()) {
            sound = inspector.check();
        }
        if (sound) {
            summarizeKeys();
        }
        report.accept("Result: " + (sound ? outlook() : advice(repair)));
        return sound;
    }

    /** Writes the state at a time, or with null, before the last flush, to a new directory. */
    public void restore(@Nullable Instant until, Path target) throws IOException {
        PointInTimeRestore restorer =
                new PointInTimeRestore(
                        environment.disk(), ServerAssembly.layout(settings), target, maxBytes);
        if (until == null) {
            report.accept(
                    "%s holds the state just before the %s."
                            .formatted(target, restorer.undoLastFlush()));
        } else {
            restorer.restoreUntil(until);
            report.accept("%s holds the state at %s.".formatted(target, until));
        }
    }

    private String outlook() {
        String peer = environment.disk().runningPeer(settings.get(SettingCatalog.PERSISTENCE.dir));
        return peer == null
                ? "a server starts on this directory."
                : "the data loads, but "
                        + peer
                        + " still uses this directory. Stop it with SHUTDOWN SAVE first.";
    }

    private static String advice(boolean afterRepair) {
        return afterRepair
                ? "some files are still unreadable. Restore them from a backup."
                : "some files are unreadable. --repair cuts a log off at its damage; a snapshot"
                        + " must come from a backup.";
    }

    private void summarizeKeys() throws IOException {
        ServerThreads threads = new ServerThreads();
        ServerAssembly parts = ServerAssembly.offline(settings, environment, threads);
        try {
            parts.persistence.rehearse(LiveSettings.startOptions(settings));
        } finally {
            threads.join();
        }
        Keyspace keyspace = parts.engine.keyspace();
        LockedKeyspace locked = LockedKeyspace.ignoringExpiry(keyspace, ValueSupplier.NONE);
        locked.lock(Keyspace.ALL_SHARDS);
        try {
            for (int index = 0; index < keyspace.databases(); index++) {
                Database db = locked.database(index);
                if (db.size() > 0) {
                    report.accept(
                            "Database %d: %d keys, %d with a TTL"
                                    .formatted(index, db.size(), db.expiring()));
                }
            }
            report.accept(
                    "Loaded: %d MB of memory, %d function libraries"
                            .formatted(
                                    Math.ceilDiv(locked.memory().usedBytes(), 1 << 20),
                                    keyspace.libraries().size()));
        } finally {
            locked.unlock();
        }
    }
}
