package dev.olivine.storage.value;

import dev.olivine.storage.Key;
import dev.olivine.storage.KeyHasher;
import dev.olivine.storage.table.BTreeCursor;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TableSegment;

/**
 * Reads several members of a large collection in step, so that their cache misses overlap. Each
 * method returns a sum of what it read. Store that, or the compiler would drop the reads.
 */
final class MemberPrefetch {
    private MemberPrefetch() {}

    /** Reads the slots for some hashes, then the starts of their entries, and then the values. */
    static int byHashes(LargeMemberTable table, long[] hashes) {
        int sum = table.touchSlots(hashes, hashes.length);
        int[] addresses = new int[hashes.length];
        int found = 0;
        for (long hash : hashes) {
            int position = Key.position(hash);
            TableSegment segment = table.directory.at(position);
            int slot = segment.firstAt(position);
            if (slot >= 0) {
                addresses[found++] = segment.address(slot);
            }
        }
        sum += table.touchEntries(addresses, found);
        for (int i = 0; i < found; i++) {
            PackedEntry entry = table.entry(addresses[i]);
            int last = entry.valueOffset() + entry.valueLength() - 1;
            sum += entry.array()[(entry.at() + last) >>> 1] + entry.array()[last];
        }
        return sum;
    }

    /** Reads the entries of a stretch of a sorted set, and then their slots. */
    static int byRanks(LargeMemberTable table, KeyHasher hasher, BTreeCursor rows) {
        int[] addresses = new int[rows.remaining()];
        for (int i = 0; i < addresses.length; i++, rows.advance()) {
            addresses[i] = rows.number();
        }
        int sum = table.touchEntries(addresses, addresses.length);
        long[] hashes = new long[addresses.length];
        for (int i = 0; i < addresses.length; i++) {
            hashes[i] = hasher.key(table.entry(addresses[i]).key()).hash();
        }
        return sum + table.touchSlots(hashes, hashes.length);
    }
}
