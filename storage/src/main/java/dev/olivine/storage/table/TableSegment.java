package dev.olivine.storage.table;

import static dev.olivine.storage.Key.POSITION_BITS;
import static dev.olivine.storage.table.EntryLayout.NO_DEADLINE;

import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The entries of a table whose positions share their first {@code depth} bits: a small array with
 * linear probing.
 *
 * <p>The next bits of a position give its home slot, so slots are in position order, give or take a
 * probe. A slot is one {@code long}: the position, five flags, and the entry's address. Lookups,
 * moves and splits read only slots, and so touch no entry that they do not want.
 *
 * <p>Every 16 slots form a page that knows a time before which none of its keys is due. The bound
 * is lowered at once and raised only by {@link #collectDue}, so it may be early but never late.
 */
public final class TableSegment {
    static final int MIN_SLOTS = 8;
    public static final int MAX_SLOTS = 1024;
    public static final long NEVER = Long.MAX_VALUE;

    private static final int PAGE_SLOTS = 16;
    private static final int GLANCE_SLOTS = 4;
    private static final int POSITION_SHIFT = Long.SIZE - POSITION_BITS;
    private static final long ADDRESS_MASK = 0xFFFF_FFFFL;
    private static final long LOCATOR_MASK = -1L << POSITION_SHIFT | ADDRESS_MASK;
    private static final long EXPIRES = 1L << Integer.SIZE;
    private static final long PARITY = EXPIRES << 1;
    private static final long WARM = EXPIRES << 2;
    private static final long USED = EXPIRES << 3;
    private static final long FIELDS_EXPIRE = EXPIRES << 4;

    /** Called for a slot by {@link #visit}. */
    public interface Visitor {
        void accept(TableSegment segment, int slot);
    }

    final CopyOnWriteToken token;
    final int depth;

    /** An empty slot is 0. */
    private final long[] slots;

    /** A home slot covers {@code 1 << homeShift} positions. */
    private final int homeShift;

    /** One less than the number of slots. The array's own length lies in another cache line. */
    private final int mask;

    private int size;
    private long @Nullable [] pageEarliest;
    private long earliest = NEVER;

    TableSegment(CopyOnWriteToken token, int depth, int slots) {
        this(token, depth, new long[slots]);
    }

    private TableSegment(CopyOnWriteToken token, int depth, long[] slots) {
        this.token = token;
        this.depth = depth;
        this.slots = slots;
        this.mask = slots.length - 1;

        this.homeShift = POSITION_BITS - depth - Integer.numberOfTrailingZeros(slots.length);
    }

    /**
     * Returns an empty segment of half the span that reuses this array. This one must not be used
     * again.
     */
    TableSegment recycle() {
        Arrays.fill(slots, 0);

        return new TableSegment(token, depth + 1, slots);
    }

    TableSegment copyFor(CopyOnWriteToken other) {
        TableSegment copy = new TableSegment(other, depth, slots.clone());
        copy.size = size;
        copy.pageEarliest = pageEarliest == null ? null : pageEarliest.clone();
        copy.earliest = earliest;
        return copy;
    }

    int size() {
        return size;
    }

    int slots() {
        return slots.length;
    }

    boolean isFull() {
        return size >= slots.length - slots.length / 4;
    }

    /** Counts the slots, the page bounds and the object headers. */
    long heapBytes() {
        return 96 + 8L * slots.length + slots.length / 2;
    }

    /** Returns the number of positions that this segment covers. */
    int span() {
        return 1 << (POSITION_BITS - depth);
    }

    /** Returns the key's slot, or -1. */
    int find(Key key, SlabAllocator slabs) {
        int position = key.position();
        int hint = key.slotHint();
        // A wrong hint only costs a second probe, from the key's home.
        for (int slot = hint == Key.NO_HINT ? home(position) : hint & mask; ; slot = next(slot)) {
            long content = slots[slot];
            if (content == 0) {
                return hint == Key.NO_HINT ? -1 : findAfresh(key, slabs);
            } else if (content >>> POSITION_SHIFT == position
                    && slabs.entry((int) content).hasKey(key)) {
                key.setSlotHint(slot);
                return slot;
            }
        }
    }

    private int findAfresh(Key key, SlabAllocator slabs) {
        key.setSlotHint(Key.NO_HINT);
        return find(key, slabs);
    }

    /** Returns the address in the slot where a key was last found. It may be another's, or NULL. */
    public int hintedAddress(Key key) {
        return address(key.slotHint() & (slots.length - 1));
    }

    /** Returns the slot of a key at a position, or -1. */
    public int firstAt(int position) {
        for (int slot = home(position); slots[slot] != 0; slot = next(slot)) {
            if (position(slot) == position) {
                return slot;
            }
        }
        return -1;
    }

    /**
     * Returns 0 if no key is at a position, and 1 if one may be. It looks at a fixed number of
     * slots and has no branch, because a probe's length cannot be predicted.
     */
    public int mayHold(int position) {
        int home = home(position);
        long anyMatch = 0;
        long anyEmpty = 0;
        for (int i = 0; i < GLANCE_SLOTS; i++) {
            long content = slots[(home + i) & mask];
            // Each of these is negative only if what has 1 taken from it is zero.
            anyMatch |= ((content >>> POSITION_SHIFT) ^ position) - 1;
            anyEmpty |= (content & ADDRESS_MASK) - 1;
        }
        return (int) ((anyMatch | ~anyEmpty) >>> (Long.SIZE - 1));
    }

    /** Returns the slot that holds an address, which must be here. */
    public int slotHolding(int position, int address) {
        int slot = home(position);
        while (address(slot) != address) {
            slot = next(slot);
        }
        return slot;
    }

    /** Reads the slots in which a position's key most likely is, for the {@link PrefetchBatch}. */
    long touch(int position) {
        int home = home(position);
        return slots[home] + slots[(home + GLANCE_SLOTS - 1) & mask];
    }

    /** Returns the likely address at a position, or NULL, to a caller that holds no lock. */
    int guess(int position) {
        int home = home(position);
        int slot = home;
        // The slots may be changing, so the probe is not sure to meet an empty one.
        do {
            long content = slots[slot];
            if (content >>> POSITION_SHIFT == position || content == 0) {
                return (int) content;
            }
            slot = next(slot);
        } while (slot != home);
        return SlabAllocator.NULL;
    }

    boolean isOccupied(int slot) {
        return slots[slot] != 0;
    }

    public int address(int slot) {
        return (int) slots[slot];
    }

    /**
     * Returns a slot's position and address. That finds its entry again without the key, for as
     * long as the entry stays in its block.
     */
    long locator(int slot) {
        return slots[slot] & LOCATOR_MASK;
    }

    public static int addressIn(long locator) {
        return (int) locator;
    }

    static int positionIn(long locator) {
        return (int) (locator >>> POSITION_SHIFT);
    }

    boolean holds(long locator) {
        for (int slot = home(positionIn(locator)); slots[slot] != 0; slot = next(slot)) {
            if (locator(slot) == locator) {
                return true;
            }
        }
        return false;
    }

    public int position(int slot) {
        return (int) (slots[slot] >>> POSITION_SHIFT);
    }

    boolean expires(int slot) {
        return (slots[slot] & EXPIRES) != 0;
    }

    /** Returns the entry's snapshot bit, which {@code TableCapture} explains. */
    public boolean parity(int slot) {
        return (slots[slot] & PARITY) != 0;
    }

    public void flipParity(int slot) {
        slots[slot] ^= PARITY;
    }

    /**
     * Returns whether the value could leave memory. {@link ClockHand} explains this flag and the
     * next.
     */
    public boolean isWarm(int slot) {
        return (slots[slot] & WARM) != 0;
    }

    public void setWarm(int slot, boolean warm) {
        slots[slot] = warm ? slots[slot] | WARM : slots[slot] & ~WARM;
    }

    public boolean isUsed(int slot) {
        return (slots[slot] & USED) != 0;
    }

    public void setUsed(int slot) {
        slots[slot] |= USED;
    }

    /** Returns whether the mark was set. */
    public boolean clearUsed(int slot) {
        boolean used = isUsed(slot);
        slots[slot] &= ~USED;
        return used;
    }

    /** Adds an entry and returns its slot. The caller must then call {@link #noteDeadline}. */
    public int add(int position, int address, boolean parity) {
        return place(
                (long) position << POSITION_SHIFT
                        | (parity ? PARITY : 0)
                        | (address & ADDRESS_MASK));
    }

    void copyTo(TableSegment target, int slot) {
        int placed = target.place(slots[slot]);
        if (isInBounds(slot)) {
            target.lowerBound(placed, boundOf(slot));
        }
    }

    public void setAddress(int slot, int address) {
        slots[slot] = (slots[slot] & ~ADDRESS_MASK) | (address & ADDRESS_MASK);
    }

    /** Records the deadline that the entry in a slot now has. */
    public void noteDeadline(int slot, long deadline) {
        if (deadline != NO_DEADLINE) {
            slots[slot] |= EXPIRES;
            lowerBound(slot, deadline);
        } else if (expires(slot)) {
            slots[slot] &= ~EXPIRES;
        }
    }

    /** Records the earliest deadline in a slot's compact hash, and returns whether it had none. */
    public boolean noteFieldDeadline(int slot, long deadline) {
        boolean first = (slots[slot] & FIELDS_EXPIRE) == 0;
        slots[slot] |= FIELDS_EXPIRE;
        lowerBound(slot, deadline);
        return first;
    }

    /** Returns whether a field's deadline had been recorded. */
    public boolean forgetFieldDeadline(int slot) {
        boolean noted = (slots[slot] & FIELDS_EXPIRE) != 0;
        slots[slot] &= ~FIELDS_EXPIRE;
        return noted;
    }

    /** Empties a slot, and closes the gap so that no probe stops short at it. */
    public void remove(int slot) {
        int gap = slot;
        for (int at = next(gap); slots[at] != 0; at = next(at)) {
            if (((at - home(position(at))) & mask) >= ((at - gap) & mask)) {
                slots[gap] = slots[at];

                if (isInBounds(gap) && gap / PAGE_SLOTS != at / PAGE_SLOTS) {
                    lowerBound(gap, boundOf(at));
                }
                gap = at;
            }
        }
        slots[gap] = 0;

        size--;
    }

    /**
     * Visits the entries from a position on, as far as {@code homes} home slots reach, and returns
     * the first position after them.
     */
    public int visit(int from, int homes, Visitor visitor) {
        return visit(from, homes, 1, visitor);
    }

    /**
     * The same, but it goes on to a multiple of {@code step}, a power of two, or the segment's end.
     */
    public int visit(int from, int homes, int step, Visitor visitor) {
        int first = home(from);
        int start = from >>> homeShift << homeShift;
        int reach = start + (Math.min(homes, slots.length - first) << homeShift);
        int to = Math.min((reach + step - 1) & -step, (from & -span()) + span());
        int count = (to - start) >>> homeShift;
        for (int i = 0; i < slots.length; i++) {
            int slot = (first + i) & mask;
            if (slots[slot] == 0) {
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
    void collectDue(long now, SlabAllocator slabs, List<PackedEntry> due) {
        long[] pages = pageEarliest;
        if (pages == null || earliest >= now) {
            return;
        }
        earliest = NEVER;
        for (int page = 0; page < pages.length; page++) {
            if (pages[page] < now) {
                pages[page] = collectDue(page, now, slabs, due);
            }
            earliest = Math.min(earliest, pages[page]);
        }
    }

    /** Returns the earliest deadline that is left in the page. */
    private long collectDue(int page, long now, SlabAllocator slabs, List<PackedEntry> due) {
        long left = NEVER;
        int end = Math.min((page + 1) * PAGE_SLOTS, slots.length);
        for (int slot = page * PAGE_SLOTS; slot < end; slot++) {
            if (isInBounds(slot)) {
                PackedEntry entry = slabs.entry(address(slot));
                long deadline = entry.nextDeadline();
                if (deadline < now) {
                    due.add(entry);
                } else {
                    left = Math.min(left, deadline);
                }
            }
        }
        return left;
    }

    /** Returns whether the entry, or a field in it, has a deadline that the bounds must cover. */
    private boolean isInBounds(int slot) {
        return (slots[slot] & (EXPIRES | FIELDS_EXPIRE)) != 0;
    }

    private int place(long content) {
        int slot = home((int) (content >>> POSITION_SHIFT));
        while (slots[slot] != 0) {
            slot = next(slot);
        }
        slots[slot] = content;
        size++;
        return slot;
    }

    /** Returns a time that the deadline in a slot is not before, without reading its entry. */
    private long boundOf(int slot) {
        return Objects.requireNonNull(pageEarliest)[slot / PAGE_SLOTS];
    }

    private void lowerBound(int slot, long deadline) {
        if (pageEarliest == null) {
            pageEarliest = new long[Math.ceilDiv(slots.length, PAGE_SLOTS)];
            Arrays.fill(pageEarliest, NEVER);
        }
        pageEarliest[slot / PAGE_SLOTS] = Math.min(pageEarliest[slot / PAGE_SLOTS], deadline);
        earliest = Math.min(earliest, deadline);
    }

    int home(int position) {
        return (position >>> homeShift) & mask;
    }

    private int next(int slot) {
        return (slot + 1) & mask;
    }
}
