package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.CompactLimits;
import dev.olivine.storage.Element;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.compact.MemberPacker;
import dev.olivine.storage.value.CollectionValue;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.HashValue;
import dev.olivine.storage.value.SetValue;
import dev.olivine.storage.value.SortedSetValue;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.util.Random;

class MemberPackerTest {
    private static final int COLLECTIONS = 1500;
    private static final int[] LENGTHS = {0, 1, 3, 8, 9, 16, 64, 65, 78, 79, 250, 254, 255, 900};

    private final TestKeyspace store = new TestKeyspace(1);
    private final MemberPacker packer = new MemberPacker();
    private final Random random = new Random(1);

    @ParameterizedTest
    @EnumSource(names = {"HASH", "SET", "SORTED_SET"})
    void whatItTakesHasTheBytesThatAddingOneByOneGives(ValueType type) {
        int taken = 0;
        int refusals = 0;
        for (int i = 0; i < COLLECTIONS; i++) {
            CollectionValue expected = begin(type);
            int lengths = 1 + random.nextInt(LENGTHS.length);
            int variety = 4 << random.nextInt(20);
            double score = random.nextInt(4) - 3;
            for (int left = random.nextInt(2 << random.nextInt(10)); left > 0; left--) {
                score += random.nextInt(200) == 0 ? -1 : random.nextInt(9) / 2.0;
                score = score == 0 && random.nextBoolean() ? -0.0 : score;
                if (!add(expected, string(lengths, variety), string(lengths, variety), score)) {
                    refusals++;
                    break;
                }
                taken++;
            }
            assertThat(packer.finish()).isEqualTo(expected.filledBytes());
        }
        assertThat(taken).isGreaterThan(2 * COLLECTIONS);
        assertThat(refusals).isBetween(COLLECTIONS / 10, COLLECTIONS * 9 / 10);
    }

    private CollectionValue begin(ValueType type) {
        CollectionLookup empty = store.locked.database(0).overwriting();
        CompactLimits limits = CompactLimits.DEFAULT;
        CollectionValue collection;
        if (type == ValueType.HASH) {
            packer.begin(limits.hash());
            collection = empty.hash(store.key("k"));
        } else if (type == ValueType.SET) {
            packer.begin(limits.set());
            collection = empty.set(store.key("k"));
        } else {
            packer.begin(limits.sortedSet());
            collection = empty.sortedSet(store.key("k"));
        }
        collection.beginFilling();
        return collection;
    }

    /** Adds to the collection only what the packer takes. */
    private boolean add(CollectionValue collection, Bytes name, Bytes value, double score) {
        if (collection instanceof HashValue hash
                && packer.addField(Element.of(name), Element.of(value))) {
            hash.put(name, value, Entry.NO_DEADLINE);
        } else if (collection instanceof SetValue set && packer.addMember(Element.of(name))) {
            set.add(name);
        } else if (collection instanceof SortedSetValue set
                && packer.addScored(Element.of(name), score)) {
            set.put(name, score);
        } else {
            return false;
        }
        return true;
    }

    private Bytes string(int lengths, int variety) {
        String number = Integer.toString(random.nextInt(variety) - 1);
        return Bytes.of("x".repeat(LENGTHS[random.nextInt(lengths)]) + number);
    }
}
