package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.junit.jupiter.api.Test;

import java.lang.management.ManagementFactory;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

class SmallCollectionTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private final TestKeyspace store = new TestKeyspace(1);
    private final Key key = store.key("k");

    @Test
    void integersOfEveryLengthAndSignAreKeptInOrderAndFound() {
        List<String> ordered =
                List.of("" + Long.MIN_VALUE, "-100", "-9", "0", "7", "45", "" + Long.MAX_VALUE);
        IntStream.of(3, 6, 0, 5, 1, 4, 2).forEach(i -> add(ordered.get(i)));
        assertThat(members()).isEqualTo(ordered);
        assertThat(set().encoding()).isEqualTo("intset");
        assertThat(ordered).allMatch(this::has);
        assertThat(List.of("", "-", "-0", "07", "4", "46", "9223372036854775808", "x"))
                .noneMatch(this::has);
    }

    @Test
    void aSetThatOnceHeldAWordKeepsTheOrderOfArrival() {
        List.of("3", "a", "1").forEach(this::add);
        set().remove(Bytes.of("a"));
        add("2");
        assertThat(members()).containsExactly("3", "1", "2");
        assertThat(set().encoding()).isEqualTo("listpack");
        assertThat(members()).allMatch(this::has);
    }

    @Test
    void emptyAndLongNamesAreFoundAndValuesAreNotTakenForNames() {
        store.keyspace.compactLimits = limits(1000);
        HashValue hash = store.db().changing().hash(key);
        List<String> names = List.of("", "\0", "n".repeat(254), "n".repeat(255), "n".repeat(256));
        names.forEach(name -> hash.put(Bytes.of(name), Bytes.of("v" + name), Entry.NO_DEADLINE));
        assertThat(hash.encoding()).isEqualTo("listpack");
        for (String name : names) {
            assertThat(hash.get(Bytes.of(name)).value()).hasToString("v" + name);
            assertThat(hash.get(Bytes.of("v" + name))).isNull();
        }
    }

    @Test
    void aQueueAmongFewKeysSeldomMovesAndGivesItsRoomBack() {
        assertThat(blockSizesOfGrowingList(key)).hasSizeLessThan(10);
        store.db().changing().list(key).trim(59, 0);
        assertThat(store.db().stored(key).footprintBytes()).isLessThan(200);
    }

    @Test
    void aListAmongManyKeysHasNoRoomBeyondItsSizeClass() {
        List<String> names = store.namesInOneShard(10);
        names.stream().skip(1).forEach(name -> store.put(name, Entry.NO_DEADLINE));
        assertThat(blockSizesOfGrowingList(store.key(names.getFirst()))).hasSizeGreaterThan(20);
    }

    private Set<Long> blockSizesOfGrowingList(Key name) {
        Set<Long> sizes = new HashSet<>();
        for (int i = 0; i < 60; i++) {
            store.db().changing().list(name).push(false, Bytes.of("e".repeat(100)));
            sizes.add(store.db().stored(name).footprintBytes());
        }
        return sizes;
    }

    /** What a query allocates stands in for how long it takes. */
    @Test
    void aQueryOfASortedSetUnpacksOnlyTheMembersThatItReturns() {
        SortedSetValue scores = store.db().changing().sortedSet(key);
        IntStream.range(0, 128).forEach(i -> scores.add(Bytes.of("m" + i), i));
        long least = Long.MAX_VALUE;
        for (int round = 0; round < 2; round++) {
            long before = THREADS.getCurrentThreadAllocatedBytes();
            MemberCursor last = scores.cursor(127, 128, false);
            int rank = last.next() ? scores.rank(last.name().bytes()) : -1;
            least = Math.min(least, THREADS.getCurrentThreadAllocatedBytes() - before);
            assertThat(rank).isEqualTo(127);
        }
        assertThat(least).isBetween(1L, 1000L);
    }

    @Test
    void aFewLongValuesStayInTheEntryButNameTheEncodingAsValkeyDoes() {
        Bytes value = Bytes.of("v".repeat(1000));
        for (int field = 0; field < 10; field++) {
            store.db().changing().hash(key).put(Bytes.of("f" + field), value, Entry.NO_DEADLINE);
            HashValue hash = store.db().reading().hash(key);
            assertThat(hash.encoding()).isEqualTo("hashtable");
            assertThat(store.db().find(key).body == null).isEqualTo(field < 8);
            assertThat(TestKeyspace.members(hash))
                    .hasSize(field + 1)
                    .allMatch(each -> each.value().equals(value));
        }
    }

    @Test
    void numbersTakeTheBytesThatTheyNeed() {
        SortedSetValue scores = store.db().changing().sortedSet(key);
        scores.add(Bytes.of("first"), 0);
        // Each costs a fingerprint, a size and a name of one byte, and then its score.
        Map<Double, Integer> scoreBytes =
                Map.of(7.0, 1, 5000.0, 2, 1e6, 4, 1.8e12, 7, 99.99, 4, Math.PI, 9);
        int name = 0;
        for (Map.Entry<Double, Integer> each : scoreBytes.entrySet()) {
            long before = scores.heapBytes();
            scores.add(Bytes.of("" + (100 + name++)), each.getKey());
            assertThat(scores.heapBytes() - before).as("%s", each).isEqualTo(3L + each.getValue());
        }
    }

    @Test
    void aFieldWithADeadlineStaysInTheEntryAndThePrunerFindsIt() {
        List<String> names = store.namesInOneShard(3000);
        for (String name : names) {
            HashValue hash = store.db().changing().hash(store.key(name));
            hash.put(Bytes.of("brief"), Bytes.of("1"), store.now() + 5);
            hash.put(Bytes.of("long"), Bytes.of("2"), store.now() + 50);
        }
        store.db().setDeadline(store.key(names.getFirst()), store.now() + 1000);
        store.db().putCopy(key, store.db().find(store.key(names.getLast())));
        assertThat(store.db().find(key).body).isNull();
        assertThat(store.db().expiring()).isEqualTo(1);

        store.advance(5);
        store.prune();
        assertThat(KeyspaceTotals.of(store.locked).expiredFields()).isEqualTo(3001);
        assertThat(store.db().size()).isEqualTo(3001);
        store.advance(45);
        store.prune();
        assertThat(store.db().size()).isZero();
        assertThat(store.locked.memory().usedBytes())
                .isEqualTo(new TestKeyspace(1).locked.memory().usedBytes());
    }

    private static CompactLimits limits(int bytes) {
        CompactLimits.Limit limit = new CompactLimits.Limit(128, bytes);
        return new CompactLimits(limit, limit, 512, limit, limit, limit);
    }

    private SetValue set() {
        return store.db().changing().set(key);
    }

    private void add(String member) {
        assertThat(set().add(Bytes.of(member))).isTrue();
    }

    private boolean has(String member) {
        return set().get(Bytes.of(member)) != null;
    }

    private List<String> members() {
        return TestKeyspace.members(set()).stream().map(each -> each.name().toString()).toList();
    }
}
