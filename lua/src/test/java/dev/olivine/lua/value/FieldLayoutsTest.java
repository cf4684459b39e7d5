package dev.olivine.lua.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

class FieldLayoutsTest {
    private final Meter meter = new TestInterpreter().lua().meter();
    private final FieldLayouts layouts = new FieldLayouts();

    @Test
    void aFilledTableIsOrderedAndGrowsLikeOneWhoseFieldsWereSetInTurn() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            Object[] fields = new Object[2 * random.nextInt(1, FieldLayouts.MAX_FIELDS + 1)];
            for (int i = 0; i < fields.length; i++) {
                // Some lists have a name twice.
                fields[i] = LuaString.of("name" + random.nextInt(300));
            }
            for (int repeat = 0; repeat < 4; repeat++) {
                LuaTable filled = new LuaTable(meter);
                layouts.fill(filled, fields, fields.length / 2, meter);
                LuaTable expected = new LuaTable(meter);
                for (int i = 0; i < fields.length; i += 2) {
                    expected.set(fields[i], fields[i + 1]);
                }
                assertThat(entriesOf(filled)).isEqualTo(entriesOf(expected));
                for (int more = 0; more < 4; more++) {
                    LuaString key = LuaString.of("more" + random.nextInt());
                    filled.set(key, true);
                    expected.set(key, true);
                }
                assertThat(entriesOf(filled)).isEqualTo(entriesOf(expected));
            }
        }
    }

    private static List<String> entriesOf(LuaTable table) {
        List<String> entries = new ArrayList<>();
        for (int at = table.next(0); at != 0; at = table.next(at)) {
            entries.add(table.keyAt(at) + "=" + table.get(table.keyAt(at)));
        }
        return entries;
    }
}
