package dev.olivine.storage;

import static dev.olivine.storage.Segment.MAX_SLOTS;
import static dev.olivine.storage.Segment.MIN_SLOTS;
import static dev.olivine.storage.Table.POSITION_BITS;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;

/**
 * Finds the segment for a position, by extendible hashing.
 *
 * <p>A full segment doubles, or at its largest splits in two; a sparse one halves, or merges with
 * its twin. No step moves more than one segment's entries, so a table of any size never pauses.
 */
final class Directory {
    private Segment[] segments = {new Segment(0, MIN_SLOTS)};
    private int shift = POSITION_BITS;
    private long segmentBytes = segments[0].heapBytes();

    Segment at(int position) {
        return segments[position >>> shift];
    }

    /** Like {@link #at}, for a caller that holds no lock. */
    @Nullable Segment guess(int position) {
        Segment[] seen = segments;
        return seen[(position >>> shift) & (seen.length - 1)];
    }

    long heapBytes() {
        return segmentBytes + 4L * segments.length;
    }

    /** The segment for a position, grown if need be so that one more entry fits. */
    Segment withRoomAt(int position) {
        Segment segment = at(position);
        while (segment.isFull()) {
            if (segment.slots() < MAX_SLOTS) {
                rebuild(position, segment.depth, 2 * segment.slots(), segment);
            } else {
                split(position, segment);
            }
            segment = at(position);
        }
        return segment;
    }

    /** Gives back room after an entry at this position was removed. */
    void shrinkAt(int position) {
        Segment segment = at(position);
        if (segment.size() > segment.slots() / 8) {
            return;
        }
        while (segment.depth > 0) {
            Segment twin = at(position ^ segment.span());
            int size = segment.size() + twin.size();
            if (twin.depth != segment.depth || size > MAX_SLOTS / 4) {
                break;
            }
            rebuild(position, segment.depth - 1, slotsFor(size), segment, twin);
            segment = at(position);
        }
        if (slotsFor(segment.size()) < segment.slots()) {
            rebuild(position, segment.depth, slotsFor(segment.size()), segment);
        }
    }

    private static int slotsFor(int size) {
        return Math.clamp(4L * Integer.highestOneBit(size), MIN_SLOTS, MAX_SLOTS);
    }

    private void rebuild(int position, int depth, int slots, Segment... sources) {
        Segment merged = new Segment(depth, slots);
        for (Segment source : sources) {
            moveEntries(source, merged, merged);
        }
        install(position, merged);
    }

    private void split(int position, Segment segment) {
        if (segment.depth == POSITION_BITS - shift) {
            Segment[] doubled = new Segment[2 * segments.length];
            Arrays.setAll(doubled, index -> segments[index / 2]);
            segments = doubled;
            shift--;
        }
        Segment low = new Segment(segment.depth + 1, MAX_SLOTS);
        Segment high = new Segment(segment.depth + 1, MAX_SLOTS);
        moveEntries(segment, low, high);
        install(position & ~low.span(), low);
        install(position | low.span(), high);
    }

    private void moveEntries(Segment source, Segment low, Segment high) {
        for (int slot = 0; slot < source.slots(); slot++) {
            if (source.isOccupied(slot)) {
                source.copyTo((source.position(slot) & low.span()) == 0 ? low : high, slot);
            }
        }
        segmentBytes -= source.heapBytes();
    }

    private void install(int position, Segment segment) {
        int first = (position & -segment.span()) >>> shift;
        Arrays.fill(segments, first, first + (segment.span() >>> shift), segment);
        segmentBytes += segment.heapBytes();
    }
}
