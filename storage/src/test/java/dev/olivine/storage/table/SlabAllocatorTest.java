package dev.olivine.storage.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

class SlabAllocatorTest {
    /** An allocator, and the value that each of its blocks should hold. */
    private record Version(SlabAllocator slabs, Map<Integer, String> values) {
        Version fork() {
            return new Version(slabs.fork(), new HashMap<>(values));
        }

        void add(String value) {
            int address =
                    EntryLayout.allocate(
                            slabs,
                            EntryLayout.MEMBER,
                            Bytes.EMPTY,
                            value.length(),
                            0,
                            EntryLayout.NO_DEADLINE);
            slabs.entry(address).write(0, Bytes.of(value));
            assertThat(values.put(address, value)).as("what the block held already").isNull();
        }

        void check() {
            long used = 0;
            for (Map.Entry<Integer, String> block : values.entrySet()) {
                PackedEntry entry = slabs.entry(block.getKey());
                assertThat(entry.value()).hasToString(block.getValue());
                used += SlabAllocator.isLone(block.getKey()) ? 0 : entry.heapBytes();
            }
            assertThat(slabs.usedBytes()).isEqualTo(used);
            assertThat(slabs.idleBytes()).isBetween(0L, slabs.unusedBytes());
        }

        void evacuate() {
            slabs.evacuate((from, to) -> values.put(to, values.remove(from)));
        }
    }

    @Test
    void everySizeGetsTheSmallestClassThatHoldsIt() {
        for (int bytes = SizeClasses.MIN_BYTES + 1; bytes <= SizeClasses.MAX_BYTES; bytes++) {
            int sizeClass = SizeClasses.of(bytes);
            assertThat(SizeClasses.bytes(sizeClass))
                    .isBetween(bytes, bytes + Math.max(7, bytes / 8));
            assertThat(SizeClasses.bytes(sizeClass - 1)).isLessThan(bytes);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void blocksKeepTheirBytesThroughFreesEvacuationsAndForks(long seed) {
        Random random = new Random(seed);
        List<Version> versions =
                new ArrayList<>(List.of(new Version(new SlabAllocator(), new HashMap<>())));
        for (int round = 0; round < 200; round++) {
            Version version = versions.get(random.nextInt(versions.size()));
            int longest = 1 << random.nextInt(3, 16);
            for (int i = random.nextInt(Math.min(200_000 / longest, 300)); i > 0; i--) {
                version.add(Character.toString('a' + i % 26).repeat(random.nextInt(longest)));
            }
            for (int address : List.copyOf(version.values().keySet())) {
                if (random.nextInt(6) == 0) {
                    version.slabs().free(address);
                    version.values().remove(address);
                }
            }
            while (version.slabs().idleBytes() > 0 && random.nextBoolean()) {
                version.evacuate();
            }
            if (random.nextInt(8) == 0) {
                versions.add(version.fork());
            }
            if (versions.size() > 1 && random.nextInt(7) == 0) {
                versions.remove(random.nextInt(versions.size())).slabs().release();
            }
            versions.forEach(Version::check);
        }
    }

    @Test
    void aReleasedForkCostsTheOriginalNoCopy() {
        Version original = new Version(new SlabAllocator(), new HashMap<>());
        original.add("first");
        original.fork().slabs().release();
        original.add("second");
        assertThat(original.slabs().discardedBytes()).isZero();

        Version unreleased = original.fork();
        original.add("third");
        assertThat(original.slabs().discardedBytes()).isPositive();
        unreleased.check();
    }

    @Test
    void aFreedBlockIsPoisonedInTests() {
        Version version = new Version(new SlabAllocator(), new HashMap<>());
        version.add("a value that is longer than the links");
        int address = version.values().keySet().iterator().next();
        Bytes view = version.slabs().entry(address).value();
        version.slabs().free(address);
        assertThat(view.toString()).doesNotContain("links");
    }
}
