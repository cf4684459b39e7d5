package dev.olivine.storage.value;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.CompactMembers;
import dev.olivine.storage.compact.IntegerSet;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.SlabAllocator;
import dev.olivine.storage.table.TableSegment;

import org.jspecify.annotations.Nullable;

import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;

/**
 * What hashes, sets and sorted sets have in common: members that are found by name. A field that is
 * due is never shown, though it counts in the size until it is removed.
 *
 * <p>A member's <em>place</em> finds it again until the collection changes. It is its address in a
 * {@link LargeMemberTable}, or its index in a compact form, counted from 1.
 *
 * <p>It remembers where its latest lookup by name ended. An edit of that <em>sought</em> member
 * goes on from there, so a command that reads a member and then writes it searches only once.
 */
public abstract sealed class MemberCollection extends CollectionValue
        permits HashValue, SetValue, SortedSetValue {
    /** The place of no member. */
    static final int NOWHERE = SlabAllocator.NULL;

    /** Integers are looked up one by one in a set that is more than this many times as large. */
    private static final int MAX_MERGE_RATIO = 8;

    private static final int SCAN_STEP_SLOTS = 8;
    private static final int SCAN_STEPS_PER_MEMBER = 10;

    /**
     * The name that {@link #find(Bytes)} was last given. An edit of that member follows from it.
     */
    final Element sought = new Element();

    /** That name's index in the compact form or its slot in the large one, or -1. */
    int soughtIndex;

    /** The position of that name's hash, if the collection is large. */
    private int soughtPosition;

    private int expectedSize;

    MemberCollection(ValueType type, CompactMembers compact) {
        super(type, compact);
    }

    /** Returns the number of members, without any fields that are due. */
    public final int liveSize() {
        if (!mayHaveDueFields()) {
            return size();
        }
        int count = 0;
        for (MemberCursor all = cursor(); all.next(); ) {
            count++;
        }
        return count;
    }

    /** Says that there will be at least so many members, for the table that it may become. */
    public final void reserve(int members) {
        expectedSize = members;
    }

    /**
     * Returns whether looking names up is likely to wait for memory, so that {@link #prefetch}
     * pays.
     */
    public final boolean gainsFromPrefetch() {
        return large != null;
    }

    /** Brings the members with some names into the processor's cache together. */
    public final void prefetch(int count, IntFunction<Bytes> names) {
        if (large instanceof LargeMemberTable members) {
            long[] hashes = new long[count];
            for (int i = 0; i < count; i++) {
                hashes[i] = hashOf(names.apply(i));
            }
            members.prefetch(hashes);
        }
    }

    public final @Nullable Member get(Bytes name) {
        int place = find(name);
        return place == NOWHERE ? null : memberAt(place, name);
    }

    public final boolean contains(Bytes name) {
        return find(name) != NOWHERE;
    }

    /** Returns whether it has the name that another collection's cursor is at. */
    public final boolean contains(MemberCursor other) {
        return other.isKnownToBeIn(this) || find(other) != NOWHERE;
    }

    /** Returns the score that it has for the name at another collection's cursor, or NaN. */
    public final double score(MemberCursor other) {
        int place = find(other);
        return place == NOWHERE ? Double.NaN : scoreAt(place);
    }

    /** Returns whether the member was there. */
    public final boolean remove(Bytes name) {
        int place = find(name);
        if (place == NOWHERE) {
            return false;
        } else if (large instanceof LargeMemberTable members) {
            if (beginSmallEdit()) {
                undoByPutting(members.entry(place));
            }
            members.remove(soughtPosition, soughtIndex);
            endEdit();
        } else {
            compact().remove(soughtIndex, soughtIndex + 1);
        }
        return true;
    }

    /** Returns a walk over every member. */
    public MemberCursor cursor() {
        return large instanceof LargeMemberTable members
                ? new LargeMemberCursor.OfTable(this, members, null)
                : new MemberCursor.OfIndexes(this, 0, size(), false);
    }

    /**
     * Returns a walk, in any order, that passes every member which another collection has too. It
     * skips the others as far as that is cheap.
     */
    public final MemberCursor likelyShared(MemberCollection other) {
        if (large instanceof LargeMemberTable members) {
            return new LargeMemberCursor.OfTable(
                    this, members, other.large instanceof LargeMemberTable table ? table : null);
        }
        return compact() instanceof IntegerSet mine
                        && other.large == null
                        && other.compact() instanceof IntegerSet its
                        && its.count() <= MAX_MERGE_RATIO * mine.count()
                ? new MemberCursor.OfShared(this, other, mine.indexesSharedWith(its))
                : cursor();
    }

    /** Returns a walk over up to so many random members, none of them twice. */
    public final MemberCursor distinctRandom(long count) {
        return RandomCursors.distinct(this, count);
    }

    /** Returns a walk over so many random members, which may repeat, unless there is none. */
    public final MemberCursor random(long count) {
        return RandomCursors.withRepeats(this, count);
    }

    /**
     * Visits about {@code count} members from a cursor on, or all of a small collection. A walk
     * from 0 back to 0 meets every member that is there throughout.
     *
     * @return the next cursor, or 0 at the end
     */
    public final long scan(long cursor, long count, Consumer<MemberCursor> visitor) {
        if (!(large instanceof LargeMemberTable members)) {
            for (MemberCursor all = cursor(); all.next(); ) {
                visitor.accept(all);
            }
            return 0;
        }
        long[] visited = {0};
        MemberCursor member = new MemberCursor.OfPlace(this);
        TableSegment.Visitor slots =
                (segment, slot) -> {
                    member.place = segment.address(slot);
                    if (!isDue(member.place)) {
                        visitor.accept(member);
                        visited[0]++;
                    }
                };
        int at = (int) cursor & (Key.END_POSITION - 1);
        for (long step = 0; visited[0] < count && step / SCAN_STEPS_PER_MEMBER < count; step++) {
            int reach = Math.clamp(count - visited[0], SCAN_STEP_SLOTS, TableSegment.MAX_SLOTS);
            at = members.directory.visit(at, reach, slots);
            if (at == Key.END_POSITION) {
                return 0;
            }
        }
        return at;
    }

    @Override
    void close() {
        super.close();
        sought.set(Bytes.EMPTY);
        expectedSize = 0;
    }

    final CompactMembers compact() {
        return (CompactMembers) compact;
    }

    static int placeOfIndex(int index) {
        return index + 1;
    }

    static int indexOf(int place) {
        return place - 1;
    }

    /** Returns a member's place. A {@link Key} is taken to be the name with its hash. */
    int find(Bytes name) {
        sought.set(name);
        if (large instanceof LargeMemberTable members) {
            long hash = hashOf(name);
            return findSought(members, new Key(name.array(), name.offset(), name.length(), hash));
        }
        soughtIndex = compact().find(sought);
        return placeOfIndex(soughtIndex);
    }

    final int find(MemberCursor other) {
        if (!(large instanceof LargeMemberTable members)) {
            return placeOfIndex(compact().find(other.name()));
        }
        // The other table's slot says where to look, and mostly shows a miss without the name.
        int position = other.position();
        return position != MemberCursor.UNKNOWN_POSITION
                        && members.directory.at(position).firstAt(position) < 0
                ? NOWHERE
                : members.find(hashedName(other));
    }

    final void readName(int place, Element name) {
        if (large instanceof LargeMemberTable members) {
            PackedEntry entry = members.entry(place);
            name.set(entry.array(), entry.keyOffset(), entry.keyLength());
        } else {
            compact().readName(indexOf(place), name);
        }
    }

    final void readValue(int place, Element value) {
        if (large instanceof LargeMemberTable members) {
            PackedEntry entry = members.entry(place);
            value.set(entry.array(), entry.valueOffset(), entry.valueLength());
        } else {
            compact().readValue(indexOf(place), value);
        }
    }

    double scoreAt(int place) {
        return 1;
    }

    long deadlineAt(int place) {
        return NO_DEADLINE;
    }

    Member memberAt(int place, Bytes name) {
        return new Member(name, Bytes.EMPTY, scoreAt(place), NO_DEADLINE);
    }

    /** Returns false only if no field is due. */
    boolean mayHaveDueFields() {
        return false;
    }

    boolean isDue(int place) {
        return false;
    }

    /** Draws a member of a collection that has some. It may be due. */
    final int randomPlace(RandomGenerator random) {
        return large instanceof LargeMemberTable members
                ? members.random(random)
                : placeOfIndex(random.nextInt(size()));
    }

    final RandomGenerator randomGenerator() {
        return store().random(key());
    }

    /** Returns what a large table holds as the value of the member at a place. */
    abstract Bytes tableValue(int place);

    /**
     * Adds the member that was last sought to the large form or replaces its value, and returns
     * whether it is new. A compact collection becomes large.
     */
    final boolean putInTable(Bytes value, long deadline) {
        if (!(large instanceof LargeMemberTable members)) {
            return becomeLargeWith(hashed(sought.bytes()), value, deadline);
        } else if (isFilling()) {
            // A result's size is not known in advance, and nothing has changed so far.
            requireRoom(0, 0);
        } else if (beginSmallEdit()) {
            undoPutOfSought(members);
        }
        Bytes name = new Bytes(sought.array(), sought.offset(), sought.length());
        members.put(soughtPosition, soughtIndex, name, value, deadline);
        endEdit();
        return soughtIndex < 0;
    }

    /** Records that a rollback must put this member's entry back. */
    final void undoByPutting(PackedEntry stored) {
        PackedEntry packed = stored.outlastingFree();
        // The deadline of an entry that has an array to itself may yet be changed in place.
        long deadline = packed.deadline();
        undoWith(
                LargeMemberTable.class,
                body -> body.put(hashed(packed.key()), packed.value(), deadline));
    }

    /** Returns a name with its hash. A {@link Key} of this keyspace has that already. */
    final Key hashed(Bytes name) {
        return name instanceof Key key ? key : store().hasher().key(name);
    }

    final Key hashedName(MemberCursor other) {
        Bytes name = other.name().bytes();
        int position = other.position();
        // A table of members uses no other bits of a hash than its position.
        long hash = (long) position << (Long.SIZE - Key.POSITION_BITS);
        return position == MemberCursor.UNKNOWN_POSITION
                ? hashed(name)
                : new Key(name.array(), name.offset(), name.length(), hash);
    }

    private long hashOf(Bytes name) {
        return name instanceof Key key
                ? key.hash()
                : store().hasher().hash(name.array(), name.offset(), name.length());
    }

    private int findSought(LargeMemberTable members, Key name) {
        TableSegment segment = members.segmentOf(name);
        soughtPosition = name.position();
        soughtIndex = members.slotOf(segment, name);
        return soughtIndex < 0 ? NOWHERE : segment.address(soughtIndex);
    }

    private boolean becomeLargeWith(Key name, Bytes value, long deadline) {
        LargeMemberTable members =
                new LargeMemberTable(store().hasher(), this instanceof SortedSetValue);
        members.directory.reserve(Math.max(size() + 1, expectedSize));
        Element each = new Element();
        for (int place = placeOfIndex(0); place < placeOfIndex(size()); place++) {
            readName(place, each);
            members.put(hashed(each.bytes()), tableValue(place), deadlineAt(place));
        }
        boolean added = members.put(name, value, deadline);
        becomeLarge(members);
        return added;
    }

    private void undoPutOfSought(LargeMemberTable members) {
        if (soughtIndex >= 0) {
            undoByPutting(members.entry(members.directory.at(soughtPosition), soughtIndex));
        } else {
            Key added = hashed(sought.copy());
            undoWith(LargeMemberTable.class, body -> body.remove(added));
        }
    }
}
