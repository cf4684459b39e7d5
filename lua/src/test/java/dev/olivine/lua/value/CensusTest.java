package dev.olivine.lua.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;

import java.util.ArrayList;
import java.util.List;

class CensusTest {
    /** Two servers in one JVM share constants, and take their censuses at the same time. */
    @Test
    void anotherInterpretersCensusCostsNoTableAnEntry() {
        Meter other = new Meter(new TestInterpreter(), census -> census.visit(LuaString.EMPTY));
        other.collect();
        HeapObject tracedLast =
                new HeapObject() {
                    @Override
                    protected long trace(Census census) {
                        other.collect();
                        return 0;
                    }
                };
        List<Object> roots = new ArrayList<>(List.of(tracedLast));
        Meter meter = new Meter(new TestInterpreter(), census -> roots.forEach(census::visit));
        LuaTable table = new LuaTable(meter, 0, 4);
        table.set(LuaString.EMPTY, LuaString.EMPTY);
        // The key of a removed entry makes the census look through the table for garbage.
        table.set(new LuaTable(meter), null);
        roots.add(table);

        meter.collect();

        assertThat(table.get(LuaString.EMPTY)).isSameAs(LuaString.EMPTY);
    }
}
