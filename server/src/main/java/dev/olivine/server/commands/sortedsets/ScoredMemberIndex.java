package dev.olivine.server.commands.sortedsets;

import dev.olivine.storage.Key;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * The members of a union in the order in which they came, with a hash table to find them by name.
 */
final class ScoredMemberIndex {
    static final int MAX_BYTES_PER_MEMBER = 4 * Long.BYTES + Integer.BYTES;

    private final List<ScoredMember> members;

    /** Each slot is 0, or holds half of a name's hash and above it the member's index plus 1. */
    private long[] slots;

    ScoredMemberIndex(int expected) {
        members = new ArrayList<>(expected);
        slots = new long[4 * Integer.highestOneBit(expected + 1)];
    }

    List<ScoredMember> members() {
        return members;
    }

    @Nullable ScoredMember find(Key name) {
        int hash = (int) name.hash();
        for (int slot = hash & (slots.length - 1); slots[slot] != 0; slot = next(slot)) {
            if ((int) slots[slot] == hash) {
                ScoredMember member = members.get((int) (slots[slot] >>> Integer.SIZE) - 1);
                if (member.name.equals(name)) {
                    return member;
                }
            }
        }
        return null;
    }

    /** Adds a member whose name is not here. */
    void add(ScoredMember member, Key name) {
        members.add(member);
        if (members.size() > slots.length - slots.length / 4) {
            long[] old = slots;
            slots = new long[2 * old.length];
            for (long content : old) {
                if (content != 0) {
                    place(content);
                }
            }
        }
        place((long) members.size() << Integer.SIZE | Integer.toUnsignedLong((int) name.hash()));
    }

    private void place(long content) {
        int slot = (int) content & (slots.length - 1);
        while (slots[slot] != 0) {
            slot = next(slot);
        }
        slots[slot] = content;
    }

    private int next(int slot) {
        return (slot + 1) & (slots.length - 1);
    }
}
