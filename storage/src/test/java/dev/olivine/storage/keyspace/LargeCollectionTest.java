package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.sun.management.ThreadMXBean;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

class LargeCollectionTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final TestKeyspace store = new TestKeyspace(1);
    private final Key key = store.key("k");

    /** What a write allocates stands in for how long it takes. */
    @ParameterizedTest
    @EnumSource(names = {"LIST", "HASH", "SORTED_SET"})
    void noWriteCopiesTheCollectionNotToGrowAndNotForASnapshot(ValueType type) {
        // The first additions load classes.
        IntStream.range(0, 2000).forEach(i -> add(type, key, i));
        long most =
                IntStream.range(2000, 300_000)
                        .mapToLong(i -> add(type, key, i))
                        .max()
                        .orElseThrow();
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            most = Math.max(most, add(type, key, 300_000));
            assertThat(store.keyspace.retainedBytes()).isBetween(1L, 200_000L);
            assertThat(snapshot.next().entries().getFirst().collection().size()).isEqualTo(300_000);
        }
        assertThat(store.locked.memory().usedBytes()).isGreaterThan(5_000_000);
        assertThat(most).isBetween(1L, 300_000L);
    }

    @ParameterizedTest
    @CsvSource({"LIST,1", "SET,1", "HASH,1", "SORTED_SET,1", "HASH,30000", "SORTED_SET,1000"})
    void theSizeEstimateIsCloseToTheRealHeap(ValueType type, int keys) {
        long heapBefore = TestKeyspace.liveHeap();
        long estimateBefore = store.locked.memory().usedBytes();
        for (int i = 0; i < 300_000; i++) {
            add(type, store.key("k" + i % keys), i);
        }
        long grown = TestKeyspace.liveHeap() - heapBefore;
        assertThat(
                        store.locked.memory().usedBytes()
                                + store.keyspace.fragmentedBytes()
                                - estimateBefore)
                .isCloseTo(grown, withinPercentage(10));
    }

    @Test
    void aCollectionThatIsRenamedDuringASnapshotIsStillSharedWithIt() {
        IntStream.range(0, 20_000).forEach(i -> add(ValueType.SORTED_SET, key, i));
        Key renamed = store.key("renamed");
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            store.db().move(key, store.db().find(key), store.db(), renamed);
            long atRename = store.keyspace.retainedBytes();
            add(ValueType.SORTED_SET, renamed, 20_000);
            assertThat(store.keyspace.retainedBytes()).isBetween(atRename + 1, 200_000L);
            Entry taken = snapshot.next().entries().getFirst();
            assertThat(taken.key()).isEqualTo(key);
            assertThat(TestKeyspace.members((SortedSetValue) taken.collection())).hasSize(20_000);
        }
        assertThat(store.keyspace.retainedBytes()).isZero();
    }

    @Test
    void aQueueReusesItsPagesButNoneThatACopyShares() {
        ListValue queue = store.db().changing().list(key);
        IntStream.range(0, 5000).forEach(i -> queue.push(false, Bytes.of("job:" + i)));
        store.db().putCopy(store.key("copy"), store.db().find(key));
        List<Bytes> jobs = IntStream.range(0, 40_000).mapToObj(i -> Bytes.of("job:" + i)).toList();
        long allocated = 0;
        for (int i = 5000; i < jobs.size(); i++) {
            assertThat(queue.get(0).bytes()).isEqualTo(jobs.get(i - 5000));
            long before = THREADS.getCurrentThreadAllocatedBytes();
            queue.trim(1, 0);
            queue.push(false, jobs.get(i));
            allocated += i < 30_000 ? 0 : THREADS.getCurrentThreadAllocatedBytes() - before;
        }
        ListValue copy = store.db().reading().list(store.key("copy"));
        for (int i = 0; i < 5000; i++) {
            assertThat(copy.get(i).bytes()).isEqualTo(jobs.get(i));
        }
        assertThat(allocated).isLessThan(10_000 * "job:30000".length());
    }

    @Test
    void aSortedSetIsPoppedInOrderFromBothEnds() {
        int size = 6000;
        SortedSetValue set = store.db().changing().sortedSet(key);
        IntStream.range(0, size).forEach(i -> set.add(Bytes.of("m" + i), i));
        for (int i = 0; i < size / 2; i++) {
            assertThat(set.rank(Bytes.of("m" + i))).isZero();
            set.removeRange(0, 1);
            assertThat(set.rank(Bytes.of("m" + (size - 1 - i)))).isEqualTo(set.size() - 1);
            set.removeRange(set.size() - 1, set.size());
        }
        assertThat(store.db().contains(key)).isFalse();
    }

    /** The second size is one at which draws are taken early. */
    @ParameterizedTest
    @CsvSource({"3050", "6100"})
    void everyMemberIsAsLikelyAsTheNextAlsoWhileSegmentsDifferInSize(int size) {
        for (int i = 0; i < size; i++) {
            add(ValueType.SET, key, i);
        }
        SetValue set = store.db().reading().set(key);
        Map<Bytes, Integer> counts = new HashMap<>();
        for (MemberCursor draw = set.random(200 * size); draw.next(); ) {
            counts.merge(draw.name().bytes(), 1, Integer::sum);
        }
        double chiSquare =
                counts.values().stream()
                        .mapToDouble(count -> (count - 200.0) * (count - 200.0) / 200)
                        .sum();
        assertThat(counts).hasSize(size);
        assertThat(chiSquare).isLessThan(size * 1.15);
    }

    @Test
    void thePrunerFindsAFewDueFieldsAndTakesTheKeyWithTheLast() {
        HashValue hash = store.db().changing().hash(key);
        for (int i = 0; i < 5000; i++) {
            hash.put(Bytes.of("f" + i), Bytes.EMPTY, store.now() + (i < 10 ? 5 : 1000));
        }
        store.advance(5);
        store.prune();
        assertThat(KeyspaceTotals.of(store.locked).expiredFields()).isEqualTo(10);
        store.advance(995);
        store.prune();
        assertThat(store.db().size()).isZero();
        assertThat(store.locked.memory().usedBytes())
                .isEqualTo(new TestKeyspace(1).locked.memory().usedBytes());
    }

    @ParameterizedTest
    @CsvSource({"60,5", "60,40", "600,50", "600,400"})
    void distinctMembersAreDrawnEvenlyWhateverTheirShare(int size, int count) {
        IntStream.range(0, size).forEach(i -> add(ValueType.SET, key, i));
        SetValue set = store.db().reading().set(key);
        Map<Bytes, Integer> counts = new HashMap<>();
        for (int round = 0; round < 300 * size / count; round++) {
            List<Bytes> drawn = new ArrayList<>();
            for (MemberCursor draw = set.distinctRandom(count); draw.next(); ) {
                drawn.add(draw.name().bytes());
            }
            assertThat(new HashSet<>(drawn)).hasSize(count).hasSameSizeAs(drawn);
            drawn.forEach(name -> counts.merge(name, 1, Integer::sum));
        }
        assertThat(counts).hasSize(size);
        assertThat(counts.values()).allMatch(times -> times > 220 && times < 380);
    }

    @ParameterizedTest
    @CsvSource({"300,400", "10,500", "300,5000", "3000,20000", "600,30"})
    void aWalkOfWhatTwoSetsShareMissesNoneAndRepeatsNone(int size, int otherSize) {
        Random random = new Random(size);
        List<Set<String>> models = new ArrayList<>();
        for (int count : List.of(size, otherSize)) {
            Set<String> model = new HashSet<>();
            SetValue set = store.db().changing().set(store.key("" + count));
            while (model.size() < count) {
                String member = "" + (random.nextInt(size + otherSize) - size);
                assertThat(set.add(Bytes.of(member))).isEqualTo(model.add(member));
            }
            models.add(model);
        }
        SetValue other = store.db().reading().set(store.key("" + otherSize));
        List<String> shared = new ArrayList<>();
        for (MemberCursor each = store.db().reading().set(store.key("" + size)).likelyShared(other);
                each.next(); ) {
            if (other.contains(each)) {
                shared.add(each.name().toString());
            }
        }
        models.getFirst().retainAll(models.getLast());
        assertThat(shared).isNotEmpty().hasSameSizeAs(models.getFirst());
        assertThat(new HashSet<>(shared)).isEqualTo(models.getFirst());
    }

    @Test
    void aLongValueIsCopiedForItsDeadlineOnlyIfASnapshotHasIt() {
        Bytes field = Bytes.of("f");
        HashValue hash = store.db().changing().hash(key);
        hash.put(field, Bytes.of(new byte[4_000_000]), NO_DEADLINE);
        long before = THREADS.getCurrentThreadAllocatedBytes();
        hash.setDeadline(field, store.now() + 1000);
        assertThat(THREADS.getCurrentThreadAllocatedBytes() - before).isLessThan(1_000_000);
        assertThat(hash.deadlineCost(field)).isZero();

        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            assertThat(hash.deadlineCost(field)).isGreaterThan(4_000_000);
            hash.setDeadline(field, store.now() + 2000);
            HashValue taken = (HashValue) snapshot.next().entries().getFirst().collection();
            assertThat(TestKeyspace.members(taken).getFirst().deadline())
                    .isEqualTo(store.now() + 1000);
        }
        assertThat(hash.deadline(field)).isEqualTo(store.now() + 2000);
    }

    /** Returns the bytes that it allocated. */
    private long add(ValueType type, Key to, int number) {
        long before = THREADS.getCurrentThreadAllocatedBytes();
        Bytes name = Bytes.of("member:" + number);
        CollectionLookup lookup = store.db().changing();
        switch (type) {
            case LIST -> lookup.list(to).push(number % 2 == 0, name);
            case SET -> lookup.set(to).add(name);
            case HASH -> lookup.hash(to).put(name, name, NO_DEADLINE);
            default -> lookup.sortedSet(to).put(name, name.hashCode() % 1000);
        }
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }
}
