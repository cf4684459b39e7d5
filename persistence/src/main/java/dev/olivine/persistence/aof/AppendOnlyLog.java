package dev.olivine.persistence.aof;

import dev.olivine.persistence.aof.Manifest.Part;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.storage.Snapshot;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A log that is switched on: how it begins, is rewritten, is read back and ends. One thread drives
 * it; {@link #size}, {@link #baseSize} and {@link #requestSync} are for any.
 */
public final class AppendOnlyLog {
    private final LogFiles files;
    private final Cuts cuts;
    private final LogWriter writer;

    /** The files that hold the log. The manifest on disk may lack the last increments. */
    private Manifest manifest;

    private volatile long baseSize;

    /** The size of all files but the one being written. */
    private volatile long closedSize;

    private AppendOnlyLog(LogFiles files, Cuts cuts, LogWriter writer, Manifest manifest) {
        this.files = files;
        this.cuts = cuts;
        this.writer = writer;
        this.manifest = manifest;
    }

    /** Goes on with a log that has been loaded and repaired. No unit may be running. */
    public static AppendOnlyLog resume(
            LogFiles files,
            LogRecovery found,
            Cuts cuts,
            Function<IncrementFile, LogWriter> writers)
            throws IOException {
        LogWriter writer = writers.apply(found.openLast());
        writer.bind();
        AppendOnlyLog log = new AppendOnlyLog(files, cuts, writer, found.manifest());
        log.measure();
        return log;
    }

    /** Begins a log from the keyspace as it is. Units go on while the base is written. */
    public static AppendOnlyLog begin(
            LogFiles files, Cuts cuts, Function<IncrementFile, LogWriter> writers)
            throws IOException {
        Manifest manifest = new Manifest(files.base(1), List.of(files.increment(1)));
        files.markInactive(manifest);
        IncrementFile first = files.createIncrement(files.increment(1));
        Cuts.Cut<LogWriter> start = cuts.cutWith(() -> writers.apply(first));
        AppendOnlyLog log = new AppendOnlyLog(files, cuts, start.result(), manifest);
        try (Snapshot snapshot = start.snapshot()) {
            cuts.write(snapshot, files.path(manifest.base().name()));
            log.measure();
            log.writer.sync(); // Leaves little to sync while the shards are locked.
            cuts.exclusively(log::activate);
            return log;
        } catch (IOException e) {
            log.stop(false);
            throw e;
        }
    }

    private void activate() throws IOException {
        writer.drain();
        writer.sync();
        files.activate();
        writer.bind();
    }

    public long size() {
        return closedSize + writer.length();
    }

    public long baseSize() {
        return baseSize;
    }

    /** Whether the log refuses writes until it is {@link #heal}ed. */
    public boolean hasFailed() {
        return writer.hasFailed();
    }

    /** Replaces the log so far with a snapshot. */
    public void rewrite() throws IOException {
        writer.trim();
        boolean suspect = writer.isSuspect();
        Part increment = files.incrementAfter(manifest);
        IncrementFile next = files.createIncrement(increment);
        Cuts.Cut<Long> cut = cuts.cutWith(() -> writer.rotate(next));
        Part base = files.base(increment.sequence());
        try (Snapshot snapshot = cut.snapshot()) {
            awaitRotation(cut.result(), next);
            manifest = manifest.plus(increment);
            measure();
            if (!suspect) {
                writer.sync();
                files.writeManifest(manifest);
            }
            cuts.write(snapshot, files.path(base.name()));
        }
        Manifest rewritten = new Manifest(base, List.of(increment));
        files.writeManifest(rewritten);
        manifest = rewritten;
        writer.forgetEarlierFiles();
        if (suspect) {
            writer.trust();
        }
        measure();
        relocate();
        files.removeAllBut(manifest.names().toList());
    }

    /** Points the values on disk at a base that has just become part of the log. */
    public void relocate() throws IOException {
        cuts.relocate(files.path(manifest.base().name()), writer.address());
        files.retireAllBut(manifest);
    }

    private void awaitRotation(long position, IncrementFile next) throws IOException {
        try {
            writer.awaitWritten(position);
        } catch (IOException e) {
            next.close();
            throw e;
        }
    }

    /** Loads what the log holds, without the frame that failed. */
    public void reload(Loader loader) throws IOException {
        loader.loadSnapshot(files.path(manifest.base().name()));
        for (Part part : manifest.increments()) {
            Path file = files.path(part.name());
            boolean last = part.equals(manifest.increments().getLast());
            long length = last ? writer.length() : files.disk.size(file);
            IncrementScan scan = IncrementScan.of(files.disk, file, length);
            if (scan.isTorn()) {
                throw DataException.unreadable(file, scan.goodLength(), "a written frame is gone");
            }
            loader.replay(file, length);
        }
        files.retireAllBut(manifest);
    }

    /** Removes the bytes of the frame that failed, so that a restart does not find them. */
    public void trim() throws IOException {
        writer.trim();
    }

    /** Takes writes again if the disk allows, or throws. The queue must not be broken. */
    public void heal() throws IOException {
        // Units that passed the check just before a sync failed may still be appending.
        cuts.exclusively(writer::drain);
        if (writer.isSuspect()) {
            rewrite();
        }
        writer.probe();
        writer.resume();
    }

    /** Throws unless all that was acknowledged is on the disk. */
    public void sync() throws IOException {
        writer.drain();
        if (writer.isSuspect()) {
            rewrite();
        }
        writer.sync();
    }

    /** See {@link LogWriter#requestSync}. */
    public CompletableFuture<Boolean> requestSync() {
        return writer.requestSync();
    }

    /**
     * Switches the log off, once a snapshot holds the data. If this throws, the log is still on.
     */
    public void end() throws IOException {
        if (!writer.isSuspect()) {
            // Until the directory is synced, a power cut can bring the manifest back.
            writer.sync();
        }
        cuts.exclusively(
                () -> {
                    writer.drain();
                    files.deactivate();
                    writer.stop(false);
                });
    }

    /** Closes the files and leaves them as the truth. */
    public void close() throws IOException {
        stop(true);
    }

    private void stop(boolean keep) throws IOException {
        cuts.exclusively(() -> writer.stop(keep));
    }

    private void measure() throws IOException {
        baseSize = files.disk.size(files.path(manifest.base().name()));
        long size = baseSize;
        for (Part part : manifest.increments().subList(0, manifest.increments().size() - 1)) {
            size += files.disk.size(files.path(part.name()));
        }
        closedSize = size;
    }
}
