package dev.olivine.lua.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;

import java.util.Arrays;
import java.util.Random;

class FieldNamesTest {
    private final Meter meter = new TestInterpreter().lua().meter();
    private final FieldNames names = new FieldNames();

    @Test
    void aNameThatComesAgainIsTheSameString() {
        byte[] text = LuaString.of("quantity1 quantity1, and more after them").bytes();
        assertThat(names.of(text, 0, 9, meter)).isSameAs(names.of(text, 10, 19, meter));
    }

    @Test
    void namesThatDifferOnlyInOneByteOrInTrailingZerosAreToldApart() {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            byte[] text = new byte[40];
            text[random.nextInt(text.length)] = (byte) random.nextInt(-2, 3);
            int from = random.nextInt(text.length);
            int to = random.nextInt(from, Math.min(from + 20, text.length) + 1);
            assertThat(names.of(text, from, to, meter).bytes())
                    .isEqualTo(Arrays.copyOfRange(text, from, to));
        }
    }
}
