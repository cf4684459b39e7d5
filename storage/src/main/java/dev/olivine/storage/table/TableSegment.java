package dev.olivine.storage.table;

import static dev.olivine.storage.Key.POSITION_BITS;
import static dev.olivine.storage.table.EntryLayout.NO_DEADLINE;

import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;

/**
 * The entries of a table whose positions share their first {@code depth} bits: a small array with
 * linear probing.
 *
 * <p>The next bits of a position give its home slot, so slots are in position order, give or take a
 * probe. Beside each entry is a tag: its position and five flags. Lookups, moves and splits read
 * only tags, and so touch no entry that they do not want.
 *
 * <p>Every 16 slots form a page that knows a time before which none of its keys is due. The bound
 * is lowered at once and raised only by {@link #collectDue}, so it may be early but never late.
 */
public final class TableSegment {
    static final int MIN_SLOTS = 8;
    public static final int MAX_SLOTS = 1024;
    public static final long NEVER = Long.MAX_VALUE;

    private static final int PAGE_SLOTS = 16;
    private static final int FLAG_BITS = Integer.SIZE - POSITION_BITS;
    private static final int OCCUPIED = 1;
    private static final int EXPIRES = 2;
    private static final int PARITY = 4;
    private static final int WARM = 8;
    private static final int USED = 16;

    /** Called for a slot by {@link #visit}. */
    public interface Visitor {
        void accept(TableSegment segment, int slot);
    }

    final CopyOnWriteToken token;
    final int depth;
    private final int[] tags;
    private final byte[][] entries;

    /** A home slot covers {@code 1 << homeShift} positions. */
    private final int homeShift;

    private int size;
    private long @Nullable [] pageEarliest;
    private long earliest = NEVER;

    TableSegment(CopyOnWriteToken token, int depth, int slots) {
        this(token, depth, new int[slots], new byte[slots][]);
    }

    private TableSegment(CopyOnWriteToken token, int depth, int[] tags, byte[][] entries) {
        this.token = token;
        this.depth = depth;
        this.tags = tags;
        this.entries = entries;
        this.homeShift = POSITION_BITS - depth - Integer.numberOfTrailingZeros(tags.length);
    }

    /**
     * Returns an empty segment of half the span that reuses these arrays. This one must not be used
     * again.
     */
    TableSegment recycle() {
        Arrays.fill(tags, 0);
        Arrays.fill(entries, null);
        return new TableSegment(token, depth + 1, tags, entries);
    }

    TableSegment copyFor(CopyOnWriteToken other) {
        TableSegment copy = new TableSegment(other, depth, tags.length);
        System.arraycopy(tags, 0, copy.tags, 0, tags.length);
        System.arraycopy(entries, 0, copy.entries, 0, tags.length);
        copy.size = size;
        copy.pageEarliest = pageEarliest == null ? null : pageEarliest.clone();
        copy.earliest = earliest;
        return copy;
    }

    int size() {
        return size;
    }

    int slots() {
        return tags.length;
    }

    boolean isFull() {
        return size >= tags.length - tags.length / 4;
    }

    /**
     * Counts the tags, the references at four bytes each, the page bounds and the object headers.
     */
    long heapBytes() {
        return 96 + 8L * tags.length + tags.length / 2;
    }

    /** Returns the number of positions that this segment covers. */
    int span() {
        return 1 << (POSITION_BITS - depth);
    }

    /** Returns the key's slot, or -1. */
    public int find(Key key) {
        int position = key.position();
        for (int slot = home(position); tags[slot] != 0; slot = next(slot)) {
            if (position(slot) == position && EntryLayout.hasKey(entries[slot], key)) {
                return slot;
            }
        }
        return -1;
    }

    /** Returns the slot of a key at a position, or -1. */
    public int firstAt(int position) {
        for (int slot = home(position); tags[slot] != 0; slot = next(slot)) {
            if (position(slot) == position) {
                return slot;
            }
        }
        return -1;
    }

    /** Reads a position's home slot, for the {@code Prefetcher}. */
    int touch(int position) {
        int slot = home(position);
        return tags[slot] + (entries[slot] == null ? 0 : 1);
    }

    /** Returns the likely entry at a position, for the {@code Prefetcher}, which holds no lock. */
    byte @Nullable [] guess(int position) {
        int slot = home(position);
        for (int probes = 0; probes < PAGE_SLOTS && tags[slot] != 0; probes++, slot = next(slot)) {
            if (position(slot) == position) {
                return entries[slot];
            }
        }
        return null;
    }

    boolean isOccupied(int slot) {
        return tags[slot] != 0;
    }

    public byte[] entry(int slot) {
        return entries[slot];
    }

    public int position(int slot) {
        return tags[slot] >>> FLAG_BITS;
    }

    boolean expires(int slot) {
        return (tags[slot] & EXPIRES) != 0;
    }

    /** Returns the entry's snapshot bit, which {@code TableCapture} explains. */
    public boolean parity(int slot) {
        return (tags[slot] & PARITY) != 0;
    }

    public void flipParity(int slot) {
        tags[slot] ^= PARITY;
    }

    /**
     * Returns whether the value could leave memory. {@link ClockHand} explains this flag and the
     * next.
     */
    public boolean isWarm(int slot) {
        return (tags[slot] & WARM) != 0;
    }

    public void setWarm(int slot, boolean warm) {
        tags[slot] = warm ? tags[slot] | WARM : tags[slot] & ~WARM;
    }

    public boolean isUsed(int slot) {
        return (tags[slot] & USED) != 0;
    }

    public void setUsed(int slot) {
        tags[slot] |= USED;
    }

    /** Returns whether the mark was set. */
    public boolean clearUsed(int slot) {
        boolean used = isUsed(slot);
        tags[slot] &= ~USED;
        return used;
    }

    /** Adds an entry and returns its slot. The caller must then call {@link #noteDeadline}. */
    public int add(int position, byte[] packed, boolean parity) {
        return place(position << FLAG_BITS | OCCUPIED | (parity ? PARITY : 0), packed);
    }

    void copyTo(TableSegment target, int slot) {
        int placed = target.place(tags[slot], entries[slot]);
        if (expires(slot)) {
            target.lowerBound(placed, EntryLayout.deadline(entries[slot]));
        }
    }

    public void replace(int slot, byte[] packed) {
        entries[slot] = packed;
    }

    /** Records the deadline that the entry in a slot now has. */
    public void noteDeadline(int slot, long deadline) {
        if (deadline != NO_DEADLINE) {
            tags[slot] |= EXPIRES;
            lowerBound(slot, deadline);
        } else if (expires(slot)) {
            tags[slot] &= ~EXPIRES;
        }
    }

    /** Empties a slot, and closes the gap so that no probe stops short at it. */
    @SuppressWarnings("NullAway") // An empty slot has no entry, and its tag says so.
    public void remove(int slot) {
        int mask = tags.length - 1;
        int gap = slot;
        for (int at = next(gap); tags[at] != 0; at = next(at)) {
            if (((at - home(position(at))) & mask) >= ((at - gap) & mask)) {
                tags[gap] = tags[at];
                entries[gap] = entries[at];
                if (expires(gap) && gap / PAGE_SLOTS != at / PAGE_SLOTS) {
                    lowerBound(gap, EntryLayout.deadline(entries[gap]));
                }
                gap = at;
            }
        }
        tags[gap] = 0;
        entries[gap] = null;
        size--;
    }

    /**
     * Visits the entries from a position on, as far as {@code homes} home slots reach, and returns
     * the first position after them.
     */
    public int visit(int from, int homes, Visitor visitor) {
        int first = home(from);
        int count = Math.min(homes, tags.length - first);
        int to = ((from >>> homeShift) + count) << homeShift;
        for (int i = 0; i < tags.length; i++) {
            int slot = (first + i) & (tags.length - 1);
            if (tags[slot] == 0) {
                if (i >= count) {
                    break;
                }
            } else if (position(slot) >= from && position(slot) < to) {
                visitor.accept(this, slot);
            }
        }
        return to;
    }

    /** No key here has a deadline before this. */
    long earliest() {
        return earliest;
    }

    /** Adds the entries that are due to a list. The caller must remove them all. */
    void collectDue(long now, List<byte[]> due) {
        long[] pages = pageEarliest;
        if (pages == null || earliest >= now) {
            return;
        }
        earliest = NEVER;
        for (int page = 0; page < pages.length; page++) {
            if (pages[page] < now) {
                pages[page] = collectDue(page, now, due);
            }
            earliest = Math.min(earliest, pages[page]);
        }
    }

    /** Returns the earliest deadline that is left in the page. */
    private long collectDue(int page, long now, List<byte[]> due) {
        long left = NEVER;
        int end = Math.min((page + 1) * PAGE_SLOTS, tags.length);
        for (int slot = page * PAGE_SLOTS; slot < end; slot++) {
            if (expires(slot)) {
                long deadline = EntryLayout.deadline(entries[slot]);
                if (deadline < now) {
                    due.add(entries[slot]);
                } else {
                    left = Math.min(left, deadline);
                }
            }
        }
        return left;
    }

    private int place(int tag, byte[] packed) {
        int slot = home(tag >>> FLAG_BITS);
        while (tags[slot] != 0) {
            slot = next(slot);
        }
        tags[slot] = tag;
        entries[slot] = packed;
        size++;
        return slot;
    }

    private void lowerBound(int slot, long deadline) {
        if (pageEarliest == null) {
            pageEarliest = new long[Math.ceilDiv(tags.length, PAGE_SLOTS)];
            Arrays.fill(pageEarliest, NEVER);
        }
        pageEarliest[slot / PAGE_SLOTS] = Math.min(pageEarliest[slot / PAGE_SLOTS], deadline);
        earliest = Math.min(earliest, deadline);
    }

    private int home(int position) {
        return (position >>> homeShift) & (tags.length - 1);
    }

    private int next(int slot) {
        return (slot + 1) & (tags.length - 1);
    }
}
