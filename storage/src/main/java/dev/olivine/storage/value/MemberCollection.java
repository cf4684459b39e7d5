package dev.olivine.storage.value;

import static dev.olivine.storage.table.SlabAllocator.NULL;
import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.table.CompactCollection;
import dev.olivine.storage.table.PackedEntry;
import dev.olivine.storage.table.TableSegment;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * What hashes, sets and sorted sets have in common: members that are found by name. A field that is
 * due is never shown, though it counts in the size until it is removed.
 */
public abstract sealed class MemberCollection extends CollectionValue implements Iterable<Member>
        permits HashValue, SetValue, SortedSetValue {
    private static final int SCAN_STEP_SLOTS = 8;
    private static final int SCAN_STEPS_PER_MEMBER = 10;
    private static final int DRAWS_AMONG_DUE_FIELDS = 100;

    /**
     * The number of strings for each member in the compact form: its name, and perhaps its value.
     */
    private final int stride;

    MemberCollection(Source source, ValueType type) {
        super(source, type);
        this.stride = type == ValueType.SET ? 1 : 2;
    }

    @Override
    public final int size() {
        return large == null ? compact.count() / stride : large.size();
    }

    public @Nullable Member get(Bytes name) {
        if (large instanceof LargeMemberTable members) {
            int address = members.find(hashed(name));
            return address == NULL || isDue(members.entry(address))
                    ? null
                    : Member.of(members.entry(address));
        }
        int place = find(name);
        return place < 0 ? null : memberAt(place);
    }

    /** Returns whether the member was there. */
    public boolean remove(Bytes name) {
        if (large instanceof LargeMemberTable members) {
            Key key = hashed(name);
            int address = members.find(key);
            if (address == NULL || isDue(members.entry(address))) {
                return false;
            }
            if (beginSmallEdit()) {
                undoByPutting(members.entry(address));
            }
            members.remove(key);
            endEdit();
            return true;
        }
        int place = find(name);
        if (place >= 0) {
            splice(place, stride);
        }
        return place >= 0;
    }

    /** Returns every member. The collection must not change meanwhile. */
    @Override
    public Iterator<Member> iterator() {
        return large instanceof LargeMemberTable members
                ? live(members.iterator())
                : packed().iterator();
    }

    /**
     * Visits about {@code count} members from a cursor on, or all of a small collection. A walk
     * from 0 back to 0 meets every member that is there throughout.
     *
     * @return the next cursor, or 0 at the end
     */
    public final long scan(long cursor, long count, Consumer<Member> visitor) {
        if (!(large instanceof LargeMemberTable members)) {
            forEach(visitor);
            return 0;
        }
        long[] visited = {0};
        TableSegment.Visitor slots =
                (segment, slot) -> {
                    if (!isDue(members.entry(segment, slot))) {
                        visitor.accept(Member.of(members.entry(segment, slot)));
                        visited[0]++;
                    }
                };
        int at = (int) cursor & (Key.END_POSITION - 1);
        for (long step = 0; visited[0] < count && step / SCAN_STEPS_PER_MEMBER < count; step++) {
            int reach = Math.clamp(count - visited[0], SCAN_STEP_SLOTS, TableSegment.MAX_SLOTS);
            at = members.directory.at(at).visit(at, reach, slots);
            if (at == Key.END_POSITION) {
                return 0;
            }
        }
        return at;
    }

    /** Draws a member, each as likely as the next, or returns null if there is none. */
    public final @Nullable Member random() {
        if (large == null) {
            return isEmpty()
                    ? null
                    : memberAt(compact.placeOf(stride * randomGenerator().nextInt(size())));
        }
        Iterator<Member> draws = draws();
        return draws.hasNext() ? draws.next() : null;
    }

    /** Returns an endless series of random members. The collection must not change meanwhile. */
    public final Iterator<Member> draws() {
        RandomGenerator random = randomGenerator();
        return new Iterator<>() {
            // All members, if indexing is slow (the compact form) or most fields have expired.
            private @Nullable List<Member> listed = large == null ? packed() : null;

            private @Nullable Member next;

            @Override
            public boolean hasNext() {
                if (next == null && listed == null) {
                    next = drawFromLarge(random);
                }
                if (next == null && listed == null) {
                    listed = new ArrayList<>();
                    iterator().forEachRemaining(listed::add);
                }
                if (next == null && listed != null && !listed.isEmpty()) {
                    next = listed.get(random.nextInt(listed.size()));
                }
                return next != null;
            }

            @Override
            public Member next() {
                Member member = hasNext() ? next : null;
                if (member == null) {
                    throw new NoSuchElementException();
                }
                next = null;
                return member;
            }
        };
    }

    /** Returns the random generator of the collection's shard. */
    public final RandomGenerator randomGenerator() {
        return store().random(key());
    }

    /** Returns whether the compact form may hold this many members, with this one among them. */
    abstract boolean staysCompact(int size, Bytes name, Bytes value);

    /**
     * Returns the place in the compact form at which a member belongs.
     *
     * @param former the place that it has now, or -1
     */
    abstract int placeFor(int former, Bytes name, Bytes value);

    /** Returns a member's place in the compact form, or -1. */
    int find(Bytes name) {
        return compact.find(name, stride == 2);
    }

    /** Records that a rollback must put this member's entry back. */
    final void undoByPutting(PackedEntry stored) {
        PackedEntry packed = stored.outlastingFree();
        undoWith(
                LargeMemberTable.class,
                body -> body.put(hashed(packed.key()), packed.value(), packed.deadline()));
    }

    private void undoWrite(Key name, LargeMemberTable members) {
        int replaced = members.find(name);
        if (replaced != NULL) {
            undoByPutting(members.entry(replaced));
        } else {
            Key added = name.copy();
            undoWith(LargeMemberTable.class, body -> body.remove(added));
        }
    }

    /** Adds a member or replaces its value, and returns whether it is new. */
    final boolean write(Bytes name, Bytes value, long deadline) {
        if (large instanceof LargeMemberTable members) {
            Key key = hashed(name);
            if (beginSmallEdit()) {
                undoWrite(key, members);
            }
            boolean added = members.put(key, value, deadline);
            endEdit();
            return added;
        }
        int former = find(name);
        long bytes =
                (long) compact.bytes().length()
                        + CompactCollection.sizeOf(name)
                        + CompactCollection.sizeOf(value);
        if (deadline == NO_DEADLINE
                && bytes <= CompactCollection.MAX_BYTES
                && staysCompact(size() + (former < 0 ? 1 : 0), name, value)) {
            repack(former, name, value);
        } else {
            LargeMemberTable members =
                    new LargeMemberTable(store().hasher(), this instanceof SortedSetValue);
            packed().forEach(each -> members.put(hashed(each.name()), each.value(), NO_DEADLINE));
            members.put(hashed(name), value, deadline);
            becomeLarge(members);
        }
        return former < 0;
    }

    /** Returns the members of the compact form, from one rank up to but not including another. */
    public final List<Member> packed(int from, int to) {
        List<Member> members = new ArrayList<>(to - from);
        int at = compact.placeOf(from * stride);
        for (; members.size() < to - from; at = compact.skip(at, stride)) {
            members.add(memberAt(at));
        }
        return members;
    }

    final Key hashed(Bytes name) {
        return store().hasher().key(name);
    }

    final boolean isDue(PackedEntry packed) {
        return isAttached() && store().isDue(packed);
    }

    /** Draws a member of a large collection, or returns null if every draw was an expired field. */
    private @Nullable Member drawFromLarge(RandomGenerator random) {
        LargeMemberTable members = (LargeMemberTable) Objects.requireNonNull(large);
        for (int draw = 0; draw < DRAWS_AMONG_DUE_FIELDS; draw++) {
            PackedEntry packed = members.entry(members.directory.random(random));
            if (!isDue(packed)) {
                return Member.of(packed);
            }
        }
        return null;
    }

    private Member memberAt(int place) {
        Bytes value = stride == 1 ? Bytes.EMPTY : compact.stringAt(compact.after(place));
        return new Member(compact.stringAt(place), value, NO_DEADLINE);
    }

    private List<Member> packed() {
        return packed(0, size());
    }

    private void repack(int former, Bytes name, Bytes value) {
        Bytes[] strings = stride == 1 ? new Bytes[] {name} : new Bytes[] {name, value};
        int place = placeFor(former, name, value);
        if (former < 0) {
            splice(place, 0, strings);
            return;
        }
        int next = compact.skip(former, stride);
        if (place == former || place == next) {
            splice(former, stride, strings);
        } else {
            compact = compact.without(former, stride);
            splice(place < former ? place : place - (next - former), 0, strings);
        }
    }

    private Iterator<Member> live(Iterator<PackedEntry> entries) {
        return new Iterator<>() {
            private @Nullable Member next;

            @Override
            public boolean hasNext() {
                while (next == null && entries.hasNext()) {
                    PackedEntry packed = entries.next();
                    next = isDue(packed) ? null : Member.of(packed);
                }
                return next != null;
            }

            @Override
            public Member next() {
                Member member = hasNext() ? next : null;
                if (member == null) {
                    throw new NoSuchElementException();
                }
                next = null;
                return member;
            }
        };
    }
}
