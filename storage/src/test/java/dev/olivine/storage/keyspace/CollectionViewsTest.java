package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.ListValue;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.junit.jupiter.api.Test;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.stream.IntStream;

class CollectionViewsTest {
    private final TestKeyspace store = new TestKeyspace(1);
    private final Key key = store.key("k");

    @Test
    void aViewIsLentAgainOnlyOnceItsUnitHasEnded() {
        List<ListValue> lists =
                IntStream.range(0, 4)
                        .mapToObj(i -> store.db().changing().list(store.key("k" + i)))
                        .toList();
        assertThat(lists).doesNotHaveDuplicates();
        store.advance(1);
        assertThat(store.db().changing().list(key)).isSameAs(lists.getFirst());
    }

    @Test
    void aCommandThatFailsWhileFillingLeavesNothingForTheNext() {
        SortedSetValue abandoned = store.db().changing().sortedSet(key);
        abandoned.expect(1000, 1000);
        abandoned.beginFilling();
        abandoned.add(Bytes.of("lost"), 1);
        store.advance(1);

        store.db().changing().sortedSet(key).add(Bytes.of("kept"), 2);

        SortedSetValue set = store.db().reading().sortedSet(key);
        assertThat(set.size()).isEqualTo(1);
        assertThat(set.encoding()).isEqualTo("listpack");
    }

    @Test
    void aViewThatIsTakenBackHoldsNeitherItsCollectionNorItsRequest() {
        List<WeakReference<Object>> gone = fillAndDelete();
        store.locked.views().takeBack();
        TestKeyspace.liveHeap();
        assertThat(gone).allMatch(reference -> reference.refersTo(null));
    }

    @Test
    void anEditFindsACollectionThatHasMovedSinceItsLookup() {
        List<String> names = store.namesInOneShard(100);
        Key name = store.key(names.getFirst());
        List<String> others = names.subList(1, names.size());
        store.db().changing().set(name).add(Bytes.of("a"));
        others.forEach(other -> store.put(other, Entry.NO_DEADLINE));
        SetValue set = store.db().changing().set(name);
        byte[] slab = store.db().find(name).packed().array();

        others.forEach(other -> store.db().delete(store.key(other)));
        KeyTable table = store.keyspace.shards[name.shard()].table(0);
        while (table.slabs().idleBytes() > 0) {
            table.defragment();
        }
        assertThat(store.db().find(name).packed().array()).isNotSameAs(slab);
        set.add(Bytes.of("b"));

        assertThat(TestKeyspace.members(store.db().reading().set(name)))
                .extracting(member -> member.name().toString())
                .containsExactly("a", "b");
    }

    private List<WeakReference<Object>> fillAndDelete() {
        Bytes request = Bytes.of("key member");
        Key name = store.keyspace.key(request.slice(0, 3));
        SetValue set = store.db().changing().set(name);
        set.add(request.slice(4, 10));
        IntStream.range(0, 1000).forEach(i -> set.add(Bytes.of("member" + i)));
        assertThat(set.contains(request.slice(4, 10))).isTrue();
        Object body = store.db().find(name).body;
        store.db().delete(name);
        return List.of(new WeakReference<>(body), new WeakReference<>(request.array()));
    }
}
