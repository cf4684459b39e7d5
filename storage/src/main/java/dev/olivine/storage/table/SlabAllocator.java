package dev.olivine.storage.table;

import dev.olivine.storage.TableFullException;

import org.jspecify.annotations.Nullable;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.IntFunction;

/**
 * The memory of one table's entries: blocks that are cut from a few large arrays, the slabs. The
 * garbage collector sees one object for hundreds of entries, and has no reference to follow.
 *
 * <p>A block's address is its slab's number and its offset. Its first byte is its {@linkplain
 * SizeClasses size class}, so a slab can be walked. Blocks of all classes share the open slab, and
 * slabs grow with the table, so a small table wastes little. A freed block joins a doubly linked
 * list for its class, with the links inside it. Blocks are never split or joined: when too many lie
 * idle, the table has the sparsest slab {@linkplain #evacuate evacuated} and dropped.
 *
 * <p>A <em>lone</em> block has an array to itself, a negative address and class 0. It is never
 * reused, so a view of it stays valid after it is freed. A view of any other block does not.
 *
 * <p>An allocation may replace a slab with a copy. Earlier views can still be read after that, but
 * what is written through them is lost.
 */
public final class SlabAllocator extends CopyOnWriteArrays {
    /** The address of no block. */
    public static final int NULL = 0;

    private static final int OFFSET_BITS = 14;
    private static final int MIN_SLAB_BYTES = 512;
    private static final int MAX_SLAB_BYTES =
            Math.min(SizeClasses.ALIGNMENT << OFFSET_BITS, ArraySizes.MAX_DENSE_LENGTH);
    private static final int MAX_SLABS = 1 << (Integer.SIZE - 1 - OFFSET_BITS);

    /** A new slab holds this fraction of what is in use. */
    private static final int GROWTH_DIVISOR = 8;

    /**
     * Once slabs have an ample size and number of blocks, a new one holds only this fraction. Half
     * a slab lies unused in each table, and at the end of each of the collector's regions.
     */
    private static final int LATE_GROWTH_DIVISOR = 256;

    private static final int AMPLE_SLAB_BYTES = 32 * 1024;
    private static final int AMPLE_BLOCKS = 32;

    /** A full slab may leave this fraction of its bytes unused. */
    private static final int REMAINDER_DIVISOR = 64;

    /** An idle block this many classes too large is better than new memory. */
    private static final int SPARE_CLASSES = 2;

    private static final int LINE_BYTES = 64;
    private static final int TOUCHED_AHEAD_BYTES = 1024;

    private static final int FREE = 0x80;
    private static final int NEXT_AT = 4;
    private static final int PREVIOUS_AT = 8;

    /** With assertions on, freed bytes are overwritten so that a stale view shows. */
    private static final boolean POISONS = SlabAllocator.class.desiredAssertionStatus();

    private static final byte POISON = (byte) 0xDD;
    private static final int[] NO_NUMBERS = {};
    private static final VarHandle INT =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());

    /** Is told of a block that has been copied. Both addresses can be read during the call. */
    interface Mover {
        void moved(int from, int to);
    }

    /** The first free block of each class. That block's link to a previous one means nothing. */
    private int[] freeLists = NO_NUMBERS;

    private int[] idleBytesBySlab = NO_NUMBERS;
    private @Nullable LoneBlocks lone;
    private int openSlab;
    private int openAt;
    private int openEnd;

    /** No lower number is vacant. Number 0 is never used, so that no address is NULL. */
    private int lowestVacant = 1;

    private long usedBytes;
    private long idleBytes;
    private boolean hasGrown;

    /** The prefetching reads are summed here, or the compiler would remove them. */
    int touched;

    public SlabAllocator() {}

    private SlabAllocator(SlabAllocator original) {
        super(original);
        freeLists = original.freeLists.clone();
        idleBytesBySlab = original.idleBytesBySlab.clone();
        lone = original.lone == null ? null : original.lone.copy();
        openSlab = original.openSlab;
        openAt = original.openAt;
        openEnd = original.openEnd;
        lowestVacant = original.lowestVacant;
        usedBytes = original.usedBytes;
        idleBytes = original.idleBytes;
    }

    /** Returns a copy that shares every slab until it is written to, and lone blocks for good. */
    public SlabAllocator fork() {
        return new SlabAllocator(this);
    }

    /** Returns a reader of today's blocks that needs no lock, while none is freed or changed. */
    public IntFunction<PackedEntry> view() {
        byte[][] slabs = arrays().clone();
        LoneBlocks lones = lone == null ? new LoneBlocks() : lone.copy();
        return address ->
                new PackedEntry(
                        isLone(address) ? lones.get(~address) : slabs[slab(address)],
                        offset(address));
    }

    public static boolean isLone(int address) {
        return address < 0;
    }

    public boolean hasLoneBlocks() {
        return lone != null;
    }

    /** Returns whether an address is that of a lone block which a fork may also have. */
    public boolean mayShareLone(int address) {
        return isLone(address) && hasForks() && Objects.requireNonNull(lone).wasCopied(~address);
    }

    /**
     * Returns the heap that it holds, but for a few hundred bytes that do not depend on the data.
     */
    public long heapBytes() {
        return arrayBytes()
                + (long) Integer.BYTES * idleBytesBySlab.length
                + (lone == null ? 0 : lone.heapBytes());
    }

    /** Returns the size of the slabs' blocks that are in use. */
    public long usedBytes() {
        return usedBytes;
    }

    /** Returns the size of the blocks that have been freed and not used again. */
    public long idleBytes() {
        return idleBytes;
    }

    /** Returns the heap that the slabs take beyond their blocks in use. */
    public long unusedBytes() {
        return arrayBytes() - usedBytes;
    }

    /** Returns whether a slab has been added since {@link #forgetGrowth}. */
    public boolean hasGrown() {
        return hasGrown;
    }

    public void forgetGrowth() {
        hasGrown = false;
    }

    public PackedEntry entry(int address) {
        return new PackedEntry(array(address), offset(address));
    }

    /**
     * Returns an entry that may be changed. A lone block must not be, if it {@linkplain
     * #mayShareLone may be shared}.
     */
    public PackedEntry writable(int address) {
        return new PackedEntry(
                isLone(address) ? array(address) : writableArray(slab(address)), offset(address));
    }

    /** Returns a block of at least this size. Past its first byte it may hold anything. */
    public int allocate(int bytes) {
        return bytes > SizeClasses.MAX_BYTES
                ? adopt(new byte[bytes])
                : allocateClass(SizeClasses.of(bytes), SPARE_CLASSES);
    }

    /** Makes an array, whose first byte must be 0, a lone block. */
    public int adopt(byte[] array) {
        if (lone == null) {
            lone = new LoneBlocks();
        }
        return ~lone.add(array);
    }

    /** Frees a block, and returns the heap that only a fork or a view can still be holding. */
    public long free(int address) {
        if (isLone(address)) {
            return heapBytes(Objects.requireNonNull(lone).remove(~address));
        }
        int sizeClass = array(address)[offset(address)];
        usedBytes -= SizeClasses.bytes(sizeClass);
        link(address, sizeClass);
        return 0;
    }

    /** Returns the slab that an address may lie in, or an empty array. It needs no lock. */
    byte[] guessSlab(int address) {
        byte[][] slabs = arrays();
        byte[] slab = slab(address) < slabs.length ? slabs[slab(address)] : null;
        return slab == null ? VACANT : slab;
    }

    static int offset(int address) {
        return isLone(address) ? 0 : (address & ((1 << OFFSET_BITS) - 1)) * SizeClasses.ALIGNMENT;
    }

    /**
     * Moves the blocks out of the slab with the largest idle share, and drops it. Some block must
     * be idle. The slab's bytes are left as they are, so views of the moved blocks can still be
     * read.
     *
     * @return how many blocks it moved
     */
    int evacuate(Mover mover) {
        int moved = 0;
        int number = sparsestSlab();
        if (number == openSlab) {
            openAt = openEnd;
        }
        // The free blocks leave their lists first, or blocks would be moved into them.
        byte[] slab = arrays()[number];
        for (int at = 0; at < slab.length && slab[at] != 0; at += blockBytes(slab, at)) {
            if ((slab[at] & FREE) != 0) {
                unlink(address(number, at), slab[at] & (FREE - 1));
            }
        }
        for (int at = 0; at < slab.length && slab[at] != 0; at += blockBytes(slab, at)) {
            if ((slab[at] & FREE) == 0) {
                int to = allocateClass(slab[at], 0);
                System.arraycopy(slab, at, array(to), offset(to), blockBytes(slab, at));
                usedBytes -= blockBytes(slab, at);
                mover.moved(address(number, at), to);
                moved++;
            }
        }
        setArray(number, VACANT);
        lowestVacant = Math.min(lowestVacant, number);
        return moved;
    }

    private int allocateClass(int wanted, int spareClasses) {
        int sizeClass = wanted;
        int address = NULL;
        int last = Math.min(wanted + spareClasses, freeLists.length - 1);
        for (int each = wanted; each <= last && address == NULL; each++) {
            if (freeLists[each] != NULL) {
                sizeClass = each;
                address = freeLists[each];
                unlink(address, each);
            }
        }
        int bytes = SizeClasses.bytes(sizeClass);
        if (address == NULL) {
            if (bytes > openEnd - openAt) {
                openNewSlab(bytes);
            }
            address = address(openSlab, openAt);
            openAt += bytes;
            if (openAt % TOUCHED_AHEAD_BYTES < bytes) {
                touchAhead();
            }
        }
        writableArray(slab(address))[offset(address)] = (byte) sizeClass;
        usedBytes += bytes;
        return address;
    }

    /**
     * Reads the next stretch of the open slab, so that its cache misses overlap. Writes go to the
     * shards in turn, which the processor does not recognize as runs that it could prefetch.
     */
    private void touchAhead() {
        byte[] slab = arrays()[openSlab];
        int end = Math.min(openAt + TOUCHED_AHEAD_BYTES + LINE_BYTES, openEnd);
        int sum = 0;
        for (int at = openAt; at < end; at += LINE_BYTES) {
            sum += slab[at];
        }
        touched = sum;
    }

    private void openNewSlab(int blockBytes) {
        closeOpenSlab();
        while (lowestVacant < arrays().length && arrays()[lowestVacant].length > 0) {
            lowestVacant++;
        }
        if (lowestVacant == MAX_SLABS) {
            throw new TableFullException(
                    "a table", "about 16 GB of elements that are under 16 KB each");
        }
        long enough =
                Math.max(
                        usedBytes / LATE_GROWTH_DIVISOR,
                        Math.max(AMPLE_SLAB_BYTES, AMPLE_BLOCKS * blockBytes));
        int bytes =
                Math.clamp(
                        Math.min(usedBytes / GROWTH_DIVISOR, enough),
                        MIN_SLAB_BYTES,
                        MAX_SLAB_BYTES);
        openSlab = lowestVacant;
        openAt = 0;
        // Entries tend to be alike, so a whole number of this one leaves no remainder.
        openEnd = Math.max(bytes / blockBytes, 1) * blockBytes;
        setArray(openSlab, new byte[openEnd]);
        if (openSlab >= idleBytesBySlab.length) {
            idleBytesBySlab = Arrays.copyOf(idleBytesBySlab, arrays().length);
        }
        hasGrown = true;
    }

    /**
     * Cuts off the open slab's remainder, unless it is slight. If it became an idle block, an
     * evacuation could make as many idle bytes as it frees, and defragmenting would never end.
     */
    private void closeOpenSlab() {
        if (openEnd - openAt > openEnd / REMAINDER_DIVISOR) {
            setArray(openSlab, Arrays.copyOf(arrays()[openSlab], openAt));
        }
        openAt = openEnd;
    }

    private void link(int address, int sizeClass) {
        if (sizeClass >= freeLists.length) {
            freeLists = Arrays.copyOf(freeLists, sizeClass + 1);
        }
        byte[] slab = writableArray(slab(address));
        int at = offset(address);
        if (POISONS) {
            Arrays.fill(slab, at + 1, at + SizeClasses.bytes(sizeClass), POISON);
        }
        slab[at] = (byte) (FREE | sizeClass);
        INT.set(slab, at + NEXT_AT, freeLists[sizeClass]);
        setLink(freeLists[sizeClass], PREVIOUS_AT, address);
        freeLists[sizeClass] = address;
        countIdle(address, SizeClasses.bytes(sizeClass));
    }

    private void unlink(int address, int sizeClass) {
        int next = (int) INT.get(array(address), offset(address) + NEXT_AT);
        if (freeLists[sizeClass] == address) {
            freeLists[sizeClass] = next;
        } else {
            int previous = (int) INT.get(array(address), offset(address) + PREVIOUS_AT);
            setLink(previous, NEXT_AT, next);
            setLink(next, PREVIOUS_AT, previous);
        }
        countIdle(address, -SizeClasses.bytes(sizeClass));
    }

    private void setLink(int address, int linkAt, int target) {
        if (address != NULL) {
            INT.set(writableArray(slab(address)), offset(address) + linkAt, target);
        }
    }

    private void countIdle(int address, int bytes) {
        idleBytesBySlab[slab(address)] += bytes;
        idleBytes += bytes;
    }

    private int sparsestSlab() {
        int sparsest = 0;
        double highestShare = 0;
        for (int number = 1; number < idleBytesBySlab.length; number++) {
            int idle = idleBytesBySlab[number];
            if (idle > 0 && idle > highestShare * arrays()[number].length) {
                highestShare = (double) idle / arrays()[number].length;
                sparsest = number;
            }
        }
        return sparsest;
    }

    private byte[] array(int address) {
        return isLone(address)
                ? Objects.requireNonNull(lone).get(~address)
                : arrays()[slab(address)];
    }

    private static int blockBytes(byte[] slab, int at) {
        return SizeClasses.bytes(slab[at] & (FREE - 1));
    }

    private static int slab(int address) {
        return address >>> OFFSET_BITS;
    }

    private static int address(int slab, int offset) {
        return slab << OFFSET_BITS | offset / SizeClasses.ALIGNMENT;
    }
}
