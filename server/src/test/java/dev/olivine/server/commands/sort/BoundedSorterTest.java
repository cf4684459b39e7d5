package dev.olivine.server.commands.sort;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;

class BoundedSorterTest {
    private record Weighed(double weight, int arrival) implements BoundedSorter.SortItem {
        @Override
        public long sortKey() {
            return BoundedSorter.keyOf(weight);
        }
    }

    @Test
    void itKeepsTheFirstItemsOfAStableSort() {
        Random random = new Random(1);
        Comparator<Weighed> order = Comparator.comparingDouble(Weighed::weight);
        for (int round = 0; round < 300; round++) {
            int limit = random.nextInt(random.nextBoolean() ? 5 : 500);
            BoundedSorter<Weighed> sorter = new BoundedSorter<>(order, limit);
            List<Weighed> all = new ArrayList<>();
            for (int arrival = random.nextInt(500); arrival > 0; arrival--) {
                // Some weights are equal, and some differ only in their last bits.
                double weight = random.nextInt(-9, 9) * (1 + random.nextInt(4) * Math.ulp(1.0));
                all.add(new Weighed(weight, arrival));
                sorter.add(all.getLast());
            }
            assertThat(sorter.sort()).isEqualTo(all.stream().sorted(order).limit(limit).toList());
        }
    }
}
