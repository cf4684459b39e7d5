package dev.olivine.storage.table;

import static dev.olivine.storage.Key.POSITION_BITS;
import static dev.olivine.storage.table.TableSegment.MAX_SLOTS;
import static dev.olivine.storage.table.TableSegment.MIN_SLOTS;

import dev.olivine.storage.Key;
import dev.olivine.storage.TableFullException;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.random.RandomGenerator;

/**
 * Finds the segment for a position, by extendible hashing.
 *
 * <p>A full segment doubles, or at its largest splits in two; a sparse one halves, or merges with
 * its twin. No step moves more than one segment's entries, so a table of any size never pauses.
 */
public final class SegmentDirectory {
    private static final int EXACT_DRAWS = 64;
    private static final int MAX_DEPTH = POSITION_BITS - Integer.numberOfTrailingZeros(MAX_SLOTS);

    private CopyOnWriteToken token;
    private TableSegment[] segments;
    private int shift = POSITION_BITS;
    private long segmentBytes;

    public SegmentDirectory(CopyOnWriteToken token) {
        this.token = token;
        this.segments = new TableSegment[] {new TableSegment(token, 0, MIN_SLOTS)};
        this.segmentBytes = segments[0].heapBytes();
    }

    /**
     * Returns a directory that shares every segment. Call {@link #switchToken} on this one first.
     */
    public SegmentDirectory copyFor(CopyOnWriteToken other) {
        SegmentDirectory copy = new SegmentDirectory(other);
        copy.segments = segments.clone();
        copy.shift = shift;
        copy.segmentBytes = segmentBytes;
        return copy;
    }

    public void switchToken(CopyOnWriteToken next) {
        token = next;
    }

    public TableSegment at(int position) {
        return segments[position >>> shift];
    }

    /** Like {@link #at}, for a caller that will change the segment. */
    @SuppressWarnings("ReferenceEquality")
    public TableSegment ownedAt(int position) {
        TableSegment segment = at(position);
        if (segment.token != token) {
            segmentBytes -= segment.heapBytes();
            token.discardedBytes += segment.heapBytes();
            install(position, segment.copyFor(token));
        }
        return at(position);
    }

    /** Draws the address of an entry from a directory that has one. */
    public int random(RandomGenerator random) {
        for (int draw = 0; ; draw++) {
            // In a sparse table an exact draw could take many tries, so after a while an
            // approximately fair one is accepted.
            int address = draw(random.nextLong(), draw < EXACT_DRAWS);
            if (address != SlabAllocator.NULL) {
                return address;
            }
        }
    }

    /** Returns the address that some random bits pick, or NULL if they pick none. */
    public int draw(long bits, boolean mustBeExact) {
        int position = Key.position(bits);
        TableSegment segment = at(position);
        // Every slot is equally likely if a draw counts only when it hits a segment's first
        // directory cell, and picks among MAX_SLOTS slots.
        boolean exact = segment.depth > 0 && mustBeExact;
        int slot = (int) bits & ((exact ? MAX_SLOTS : segment.slots()) - 1);
        boolean counts = !exact || (position & (segment.span() - 1)) >>> shift == 0;
        return counts && slot < segment.slots() ? segment.address(slot) : SlabAllocator.NULL;
    }

    /**
     * Puts up to {@code count} {@linkplain TableSegment#locator locators} in an array from a random
     * place on, perhaps only of entries with a deadline.
     *
     * @return how many it found
     */
    public int sample(RandomGenerator random, boolean onlyExpiring, long[] locators, int count) {
        int found = 0;
        int position = random.nextInt(Key.END_POSITION);
        for (int covered = 0; covered < Key.END_POSITION && found < count; ) {
            TableSegment segment = at(position);
            int slots =
                    onlyExpiring && segment.earliest() == TableSegment.NEVER ? 0 : segment.slots();
            int start = random.nextInt(MAX_SLOTS);
            for (int i = 0; i < slots && found < count; i++) {
                int slot = (start + i) & (slots - 1);
                if (onlyExpiring ? segment.expires(slot) : segment.isOccupied(slot)) {
                    locators[found++] = segment.locator(slot);
                }
            }
            covered += segment.span();
            position = ((position & -segment.span()) + segment.span()) & (Key.END_POSITION - 1);
        }
        return found;
    }

    /** Returns whether a {@linkplain TableSegment#locator locator} still leads to an entry. */
    public boolean holds(long locator) {
        return at(TableSegment.positionIn(locator)).holds(locator);
    }

    /** Like {@link #at}, for a caller that holds no lock. */
    @Nullable TableSegment guess(int position) {
        TableSegment[] seen = segments;
        return seen[(position >>> shift) & (seen.length - 1)];
    }

    /** Visits about {@code slots} slots from a position on, and returns where to go on from. */
    public int visit(int from, int slots, TableSegment.Visitor visitor) {
        return at(from).visit(from, slots, visitor);
    }

    public long heapBytes() {
        return segmentBytes + 4L * segments.length;
    }

    /**
     * Gives an empty directory room for about so many entries, so that it need not grow by steps.
     */
    public void reserve(int entries) {
        // Segments fill unevenly, so each gets somewhat fewer than would make it split.
        int perSegment = MAX_SLOTS * 2 / 3;
        int depth =
                Integer.SIZE - Integer.numberOfLeadingZeros(Math.max(entries - 1, 0) / perSegment);
        int slots =
                depth > 0
                        ? MAX_SLOTS
                        : Math.max(2 * Integer.highestOneBit(entries * 3 / 2), MIN_SLOTS);
        makeSegments(depth, Math.min(slots, MAX_SLOTS));
    }

    /**
     * Splits a directory that has not split yet, for so many entries. It makes no segment that
     * growing by steps would not, so the table ends up no larger.
     */
    public void splitFor(long entries) {
        // A segment that expects this many is all but sure to fill.
        long perSegment = MAX_SLOTS * 7 / 8;
        int depth =
                Math.min(Long.SIZE - Long.numberOfLeadingZeros(entries / perSegment), MAX_DEPTH);
        if (segments.length > 1 || depth == 0) {
            return;
        }
        TableSegment only = segments[0];
        makeSegments(depth, MAX_SLOTS);
        for (int slot = 0; slot < only.slots(); slot++) {
            if (only.isOccupied(slot)) {
                only.copyTo(at(only.position(slot)), slot);
            }
        }
    }

    /** Returns the segment for a position, grown if need be so that one more entry fits. */
    public TableSegment withSpaceAt(int position) {
        TableSegment segment = ownedAt(position);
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

    /** Shrinks or merges the segment at a position, if removals have left it sparse. */
    public void shrinkAt(int position) {
        TableSegment segment = at(position);
        if (segment.size() > segment.slots() / 8) {
            return;
        }
        while (segment.depth > 0) {
            TableSegment twin = at(position ^ segment.span());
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

    private void makeSegments(int depth, int slots) {
        segments = new TableSegment[1 << depth];
        Arrays.setAll(segments, _ -> new TableSegment(token, depth, slots));
        shift = POSITION_BITS - depth;
        segmentBytes = segments.length * segments[0].heapBytes();
    }

    private static int slotsFor(int size) {
        return Math.clamp(4L * Integer.highestOneBit(size), MIN_SLOTS, MAX_SLOTS);
    }

    private void rebuild(int position, int depth, int slots, TableSegment... sources) {
        TableSegment merged = new TableSegment(token, depth, slots);
        for (TableSegment source : sources) {
            moveEntries(source, merged, merged);
        }
        install(position, merged);
    }

    private void split(int position, TableSegment segment) {
        if (segment.depth == MAX_DEPTH) {
            throw new TableFullException("a table", "about 80 million elements");
        }
        if (segment.depth == POSITION_BITS - shift) {
            TableSegment[] doubled = new TableSegment[2 * segments.length];
            Arrays.setAll(doubled, index -> segments[index / 2]);
            segments = doubled;
            shift--;
        }
        // Reusing the old arrays makes the copy the garbage, which a young collection frees.
        // Old arrays would stay until the whole heap is marked.
        TableSegment copy = segment.copyFor(token);
        TableSegment low = segment.recycle();
        TableSegment high = new TableSegment(token, segment.depth + 1, MAX_SLOTS);
        moveEntries(copy, low, high);
        install(position & ~low.span(), low);
        install(position | low.span(), high);
    }

    private void moveEntries(TableSegment source, TableSegment low, TableSegment high) {
        for (int slot = 0; slot < source.slots(); slot++) {
            if (source.isOccupied(slot)) {
                source.copyTo((source.position(slot) & low.span()) == 0 ? low : high, slot);
            }
        }
        segmentBytes -= source.heapBytes();
    }

    private void install(int position, TableSegment segment) {
        int first = (position & -segment.span()) >>> shift;
        Arrays.fill(segments, first, first + (segment.span() >>> shift), segment);
        segmentBytes += segment.heapBytes();
    }
}
