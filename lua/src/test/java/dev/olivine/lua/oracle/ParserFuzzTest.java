package dev.olivine.lua.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.lua.vm.TestInterpreter;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.Random;

/** Damages random programs, and expects PUC Lua's verdict on each. {@code -Dseeds} runs more. */
class ParserFuzzTest {
    private static final int SEEDS = Integer.getInteger("seeds", 300);
    private static final int MUTANTS_PER_SEED = 10;

    /** There is no NUL among them, because PUC Lua takes one for a part of a numeral. */
    private static final List<String> FRAGMENTS =
            List.of(
                    " end ",
                    " do ",
                    " then ",
                    " else ",
                    " function ",
                    " local ",
                    " return ",
                    " break ",
                    " until ",
                    " for ",
                    " in ",
                    " not ",
                    "(",
                    ")",
                    "{",
                    "}",
                    "[",
                    "]",
                    "[[",
                    "]]",
                    "[=[",
                    "]=]",
                    "[=",
                    "--",
                    "--[[",
                    "--[==[",
                    "'",
                    "\"",
                    "\\",
                    "\\300",
                    "\\\n",
                    "\n",
                    "\r",
                    "\r\n",
                    "\n\r",
                    "=",
                    "==",
                    "~",
                    "...",
                    "..",
                    ".",
                    ":",
                    ";",
                    ",",
                    "0x",
                    "1e",
                    "1e+",
                    "3.",
                    "9z",
                    " x ",
                    "\1",
                    "\u00e9");

    @Test
    void everySourceIsAcceptedOrRefusedAsPucLuaDoesIt() {
        TestInterpreter java = new TestInterpreter();
        try (PucLua puc = new PucLua()) {
            for (int seed = 0; seed < SEEDS; seed++) {
                Random random = new Random(seed);
                String program = RandomProgram.generate(seed);
                for (int mutant = 0; mutant < MUTANTS_PER_SEED; mutant++) {
                    String damaged = damage(program, random);
                    String source =
                            "return select(2, loadstring("
                                    + PucLua.quote(damaged)
                                    + ", '=s')) or 'valid'";

                    String actual = verdict(java.run(source));
                    String expected = verdict(puc.run(source));

                    // Valkey and Redis accept this, unlike PUC Lua.
                    if (!expected.contains("nesting of [[...]] is deprecated")) {
                        assertThat(actual)
                                .as("seed %d, mutant %d", seed, mutant)
                                .isEqualTo(expected);
                    }
                }
            }
        }
    }

    /** Our messages quote only the start of a very long token. */
    private static String verdict(String message) {
        return message.substring(0, Math.min(message.length(), 500));
    }

    private static String damage(String program, Random random) {
        StringBuilder source = new StringBuilder(program);
        for (int edits = 1 + random.nextInt(2); edits > 0; edits--) {
            int at = random.nextInt(source.length() + 1);
            switch (random.nextInt(8)) {
                case 0 -> source.setLength(at);
                case 1, 2 -> source.delete(at, at + 1 + random.nextInt(8));
                default -> source.insert(at, FRAGMENTS.get(random.nextInt(FRAGMENTS.size())));
            }
        }
        return source.toString();
    }
}
