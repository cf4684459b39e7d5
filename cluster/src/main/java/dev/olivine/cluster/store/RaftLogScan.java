package dev.olivine.cluster.store;

import dev.olivine.persistence.disk.Disk;

import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.util.function.CheckedConsumer;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a log and changes nothing. It finds the entries that follow the snapshot without a gap, and
 * what must go before Ratis can open the log.
 */
public final class RaftLogScan {
    /**
     * The place past which the log cannot be used.
     *
     * @param later the segments after that one
     * @param isDamage whether no crash can explain it
     */
    record Cut(
            RaftLogSegment segment,
            int offset,
            List<RaftLogSegment> later,
            boolean isDamage,
            String cause) {
        @Override
        public String toString() {
            return "%s at byte %d: %s".formatted(segment.file(), offset, cause);
        }
    }

    /** Segments that hold nothing past the snapshot, and do not join the rest of the log. */
    final List<RaftLogSegment> obsolete = new ArrayList<>();

    final List<RaftLogSegment> usable = new ArrayList<>();
    final @Nullable Cut cut;
    private final TermIndex snapshot;
    private TermIndex last;
    private long nextIndex;

    /** Gives each entry after the snapshot to a reader, in order. */
    RaftLogScan(
            Disk disk,
            Path segments,
            TermIndex snapshot,
            CheckedConsumer<LogEntryProto, IOException> reader)
            throws IOException {
        this.snapshot = snapshot;
        this.last = snapshot;
        this.cut = scan(disk, RaftLogSegment.listIn(disk, segments), reader);
        if (nextIndex <= snapshot.getIndex()) {
            markObsolete(); // Ratis would append to it, and leave a gap.
        }
    }

    /** Returns the last usable entry, which may be the snapshot's. */
    public TermIndex last() {
        return last;
    }

    /** Says where and why the usable entries end early, or returns null if they do not. */
    public @Nullable String describeCut() {
        return cut == null ? null : cut.toString();
    }

    public boolean isDamaged() {
        return cut != null && cut.isDamage();
    }

    private @Nullable Cut scan(
            Disk disk, List<RaftLogSegment> all, CheckedConsumer<LogEntryProto, IOException> reader)
            throws IOException {
        long needed = snapshot.getIndex() + 1;
        for (int i = 0; i < all.size(); i++) {
            RaftLogSegment segment = all.get(i);
            List<RaftLogSegment> later = all.subList(i + 1, all.size());
            boolean joins =
                    !usable.isEmpty() && !usable.getLast().isOpen() && segment.first() == nextIndex;
            if (!joins && segment.first() <= needed && nextIndex <= needed) {
                markObsolete();
            } else if (!joins) {
                boolean lacksSnapshot = i == 0;
                String cause =
                        lacksSnapshot
                                ? "the snapshot that it follows is missing"
                                : "it does not follow the segment before it";
                return new Cut(segment, 0, later, lacksSnapshot, cause);
            }
            RaftLogSegment.Contents contents = segment.read(disk);
            long end = segment.first() + contents.entries().size();
            boolean whole =
                    contents.tail() == RaftLogSegment.Tail.CLEAN
                            && (segment.isOpen() || end == segment.last() + 1);
            if (!whole && !segment.isOpen() && segment.last() < needed) {
                markObsolete();
                obsolete.add(segment);
                continue;
            }
            usable.add(segment);
            nextIndex = end;
            for (LogEntryProto entry : contents.entries()) {
                if (entry.getIndex() >= needed) {
                    reader.accept(entry);
                    last = TermIndex.valueOf(entry);
                }
            }
            if (!whole) {
                boolean damaged = contents.tail() == RaftLogSegment.Tail.DAMAGED;
                String cause =
                        "entry " + end + (damaged ? " is damaged" : " was never written whole");
                return new Cut(segment, contents.endOffset(), later, damaged, cause);
            }
        }
        return null;
    }

    private void markObsolete() {
        obsolete.addAll(usable);
        usable.clear();
    }
}
