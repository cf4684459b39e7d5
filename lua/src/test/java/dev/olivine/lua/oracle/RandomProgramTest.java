package dev.olivine.lua.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.io.InputStream;

/** Runs seeded random programs here and in PUC Lua. {@code -Dseeds=3000} runs more. */
class RandomProgramTest {
    private static final int SEEDS = Integer.getInteger("seeds", 300);

    @Test
    void theInterpreterShowsWhatPucLuaShows() throws IOException {
        compare(new TestInterpreter(), 0, SEEDS);
    }

    @Test
    void compiledCodeShowsWhatPucLuaShows() throws IOException {
        compare(new TestInterpreter().compilingAtOnce(), SEEDS, SEEDS / 10);
    }

    @Test
    void aCensusAtAnyMomentChangesNothing() throws IOException {
        compare(new TestInterpreter().withConstantCensus(), 2 * SEEDS, SEEDS / 10);
    }

    private static void compare(TestInterpreter java, int firstSeed, int count) throws IOException {
        java.withWritableGlobals();
        try (PucLua puc = new PucLua();
                InputStream resource = RandomProgramTest.class.getResourceAsStream("trace.lua")) {
            String tracer = new String(resource.readAllBytes(), ISO_8859_1);
            for (int seed = firstSeed; seed < firstSeed + count; seed++) {
                String program = RandomProgram.generate(seed);
                String source = tracer + "return trace(" + PucLua.quote(program) + ")";
                String expected = puc.run(source);

                assertThat(expected).as("seed %d", seed).doesNotStartWith("program:");
                assertThat(java.run(source)).as("seed %d", seed).isEqualTo(expected);
            }
        }
    }
}
