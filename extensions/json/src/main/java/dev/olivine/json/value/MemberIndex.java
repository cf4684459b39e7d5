package dev.olivine.json.value;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;

import dev.olivine.storage.Bytes;

import java.security.SecureRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.LongConsumer;

/**
 * Finds the position of a large object's member by its name, with open addressing.
 *
 * <p>This is the only part of a value that changes. Every version of the object shares it, and adds
 * to it, so that an edit need not copy it. That is safe because a slot is only a hint: a reader
 * checks the name at that position in its own version. Nothing is ever removed, and a version that
 * finds the index full builds a new one. Versions may live in different shards, hence the atomics.
 *
 * <p>The low bits of a slot hold the position plus one, and the others are bits of the name's hash.
 */
final class MemberIndex {
    private static final int OBJECT_BYTES = 56;

    /** Seeded, so that no client can choose names that collide. No reply depends on the seed. */
    private static final Hasher64 HASHER = Hashing.komihash5_0(new SecureRandom().nextLong());

    private final AtomicIntegerArray slots;

    /** No less than the number of entries in any version, so that every position fits its bits. */
    private final AtomicInteger used;

    private MemberIndex(int capacity, int used) {
        this.slots = new AtomicIntegerArray(capacity);
        this.used = new AtomicInteger(used);
    }

    static MemberIndex of(RopeNode members, LongConsumer memory) {
        int capacity = capacityFor(members.count);
        memory.accept(OBJECT_BYTES + RopeNode.bytesOfRow(capacity));
        MemberIndex index = new MemberIndex(capacity, members.count);
        for (JsonCursor member = new JsonCursor(members, true); member.next(); ) {
            index.place(member.name(), member.position());
        }
        return index;
    }

    /** Returns a power of two of which so many names fill at most two thirds. */
    static int capacityFor(int names) {
        return 2 * Integer.highestOneBit(names + names / 2);
    }

    static long hash(Bytes name) {
        return HASHER.hashBytesToLong(name.array(), name.offset(), name.length());
    }

    long heapBytes() {
        return OBJECT_BYTES + RopeNode.bytesOfRow(slots.length());
    }

    /** Returns false if the index is full. */
    boolean add(Bytes name, int position) {
        int limit = slots.length() / 4 * 3;
        if (used.get() >= limit || used.incrementAndGet() > limit) {
            return false;
        }
        place(name, position);
        return true;
    }

    /** Puts a cursor over so many entries on the member with a name, or returns false. */
    boolean moveTo(Bytes name, JsonCursor cursor, int entries) {
        long hash = hash(name);
        int mask = slots.length() - 1;
        for (int at = firstSlot(hash); ; at = (at + 1) & mask) {
            int slot = slots.get(at);
            int position = (slot & mask) - 1;
            if (slot == 0) {
                return false;
            } else if (((slot ^ (int) hash) & ~mask) == 0
                    && position < entries
                    && cursor.moveTo(position).hasName(name)) {
                return true;
            }
        }
    }

    private void place(Bytes name, int position) {
        long hash = hash(name);
        int mask = slots.length() - 1;
        int slot = ((int) hash & ~mask) | (position + 1);
        int at = firstSlot(hash);
        while (!slots.compareAndSet(at, 0, slot)) {
            at = (at + 1) & mask;
        }
    }

    private int firstSlot(long hash) {
        return (int) (hash >>> Integer.SIZE) & (slots.length() - 1);
    }
}
