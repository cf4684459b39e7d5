package dev.olivine.persistence.aof;

import dev.olivine.persistence.aof.Manifest.Part;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A log found at start-up. It is checked whole, then loaded, and only then repaired, so a refusal
 * changes nothing.
 *
 * <p>A rewrite moves the log on to a new increment before the manifest lists it, because listing it
 * must wait for a sync. The old increment's last frame says so, and recovery follows that link.
 */
public final class LogRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(LogRecovery.class);

    private final LogFiles files;
    private final Disk disk;
    private final Manifest listed;
    private final List<IncrementScan> scans = new ArrayList<>();
    private Manifest manifest;

    /**
     * Checks the log.
     *
     * @param repairTornTail false to refuse a torn tail as damage is refused
     */
    public LogRecovery(LogFiles files, boolean repairTornTail) throws IOException {
        this.files = files;
        this.disk = files.disk;
        this.listed = files.readManifest();
        this.manifest = listed;
        require(manifest.base());
        for (int i = 0; i < manifest.increments().size(); i++) {
            Path file = require(manifest.increments().get(i));
            IncrementScan scan = IncrementScan.of(disk, file, disk.size(file));
            scans.add(scan);
            if (i + 1 == manifest.increments().size() && scan.continued()) {
                manifest = manifest.plus(files.incrementAfter(manifest));
            } else if (i + 1 < manifest.increments().size()
                    && (scan.isTorn() || !scan.continued())) {
                throw DataException.unreadable(
                        file,
                        scan.goodLength(),
                        "it is cut short or damaged, and a later file follows");
            }
        }
        IncrementScan last = scans.getLast();
        if (last.isTorn() && !repairTornTail) {
            throw DataException.unreadable(
                    last.file(),
                    last.goodLength(),
                    "its last frame is torn, and aof-load-truncated is no");
        }
    }

    public void load(Loader loader) throws IOException {
        loader.loadSnapshot(files.path(manifest.base().name()));
        for (IncrementScan scan : scans) {
            loader.replay(scan.file(), scan.goodLength());
        }
    }

    /** Sets a torn tail aside, makes what was loaded durable, and clears away leftovers. */
    public void repair() throws IOException {
        IncrementScan last = scans.getLast();
        if (last.isTorn()) {
            setAside(last.file(), last.goodLength());
        }
        // A power cut can keep a new increment's frames and lose the end of the one before.
        String unlinked = files.incrementAfter(manifest).name();
        if (files.has(unlinked) && disk.size(files.path(unlinked)) > Frames.FILE_HEADER_BYTES) {
            setAside(files.path(unlinked), 0);
        }
        for (IncrementScan scan : scans) {
            try (DiskFile file = disk.open(scan.file())) {
                file.truncate(scan.goodLength());
                file.sync();
            }
        }
        if (!manifest.equals(listed)) {
            files.writeManifest(manifest);
        }
        files.removeAllBut(manifest.names().toList());
    }

    Manifest manifest() {
        return manifest;
    }

    IncrementFile openLast() throws IOException {
        IncrementScan last = scans.getLast();
        return files.openIncrement(last.file(), last.frames(), last.goodLength());
    }

    private Path require(Part part) throws IOException {
        if (!files.has(part.name())) {
            throw new DataException(
                    files.path(part.name())
                            + " is part of the log, but is missing. Nothing was changed; restore"
                            + " it.");
        }
        return files.path(part.name());
    }

    private void setAside(Path file, long offset) throws IOException {
        String name = file.getFileName() + ".torn-" + offset;
        while (files.has(name)) {
            name += "+";
        }
        try (InputStream tail = disk.read(file, offset)) {
            AtomicFile.write(disk, files.path(name), tail::transferTo);
        }
        LOG.warn(
                "{} has a torn tail, as a crash leaves: cut {} bytes at offset {}, and kept them in"
                        + " {}",
                file,
                disk.size(file) - offset,
                offset,
                name);
    }
}
