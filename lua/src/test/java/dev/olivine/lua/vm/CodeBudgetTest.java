package dev.olivine.lua.vm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.value.LuaString;

import org.junit.jupiter.api.Test;

import java.util.Arrays;

class CodeBudgetTest {
    @Test
    void theOldestHotLoopsAreInterpretedAgainOnceThereAreTooMany() {
        TestInterpreter lua = new TestInterpreter().withWritableGlobals().compilingAtOnce();
        int loops = CodeBudget.MAX_CLASSES + 50;
        String source = "for i = 1, 3 do n = n + i end ".repeat(loops);

        assertThat(lua.run("function f() local n = 0 " + source + " return n end return f()"))
                .isEqualTo(String.valueOf(6 * loops));

        Closure function = (Closure) lua.lua().globals().get(LuaString.of("f"));
        assertThat(Arrays.stream(function.prototype.code()))
                .filteredOn(step -> step instanceof Region region && region.isCompiled())
                .hasSize(CodeBudget.MAX_CLASSES);
    }
}
