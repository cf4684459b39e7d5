package dev.olivine.it;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.it.harness.Client;
import dev.olivine.it.harness.Fixtures;
import dev.olivine.it.harness.ParsedReply;
import dev.olivine.it.harness.Peer;
import dev.olivine.it.harness.Sandbox;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;

/** cjson, cmsgpack, struct and bit. {@code -Dseeds=N} runs more seeds. */
@ExtendWith(Fixtures.class)
class ScriptLibrariesIT {
    private static final int SEEDS = Integer.getInteger("seeds", 3);
    private static final int ROUNDS = 200;

    @ParameterizedTest
    @CsvSource(
            delimiterString = " => ",
            quoteCharacter = '`',
            textBlock =
                    """
                    cjson.encode{1/3, 9007194959773697, 1e-5} => [0.33333333333333,9.0071949597737e+15,1e-05]
                    cjson.encode{[3] = 'a/\\0', [1] = {}} => [{},null,"a\\/\\u0000"]
                    cjson.encode{[1700000000000] = true} => {"1700000000000":true}
                    tostring(cjson.decode('[null]')[1] == cjson.null) => true
                    #cjson.decode('"\\\\ud83d\\\\ude00"') => 4
                    cmsgpack.pack{a = 65}:byte(1) => 129
                    select(2, cmsgpack.unpack_one(cmsgpack.pack(1, 'two'), 1)) => two
                    #struct.pack('dLc0', 1, 3, 'abc') => 19
                    struct.size('bL') => 9
                    struct.size('!bL') => 16
                    bit.tohex(bit.bor(bit.lshift(1, 31), 255), -8) => 800000FF
                    """)
    void anExpressionGivesWhatItGivesInValkey(String expression, String expected, Client client) {
        assertThat(client.call("EVAL", "return " + expression, 0).text()).isEqualTo(expected);
    }

    @Test
    void settingsEndWithTheirScriptAndStayWithTheirTable(Client client) {
        String third = "return cjson.encode(1/3)";
        String twoDigits = "cjson.encode_number_precision(2) ";
        assertThat(client.call("EVAL", twoDigits + third, 0).text()).isEqualTo("0.33");
        assertThat(client.attempt("EVAL", twoDigits + "error('stop')", 0).text()).contains("stop");
        for (String before : List.of("", "cjson.new().encode_number_precision(2) ")) {
            assertThat(client.call("EVAL", before + third, 0).text()).isEqualTo("0.33333333333333");
        }
    }

    @Test
    void aCycleIsPackedSixteenTablesDeep(Client client) {
        assertThat(client.call("EVAL", "local t = {} t[1] = t return cmsgpack.pack(t)", 0).text())
                .isEqualTo("\221".repeat(16) + "\300");
    }

    @Test
    void nestedCyclicOrHugeInputIsAnErrorThatAScriptCanCatch(Sandbox sandbox) {
        Client client = sandbox.start("--lua-max-memory", "8mb").connect();
        String prelude =
                """
                collectgarbage()
                local cycle, wide, big = {}, {}, string.rep('x', 1e6)
                cycle[1] = cycle
                for i = 1, 99 do wide[i] = wide end
                local lax = cjson.new()
                lax.encode_max_depth(2^31 - 1) lax.decode_max_depth(2^31 - 1)
                lax.encode_sparse_array(false, 0)
                """;
        String cases =
                """
                cjson.encode, cycle => excessive nesting (1001)
                lax.encode, cycle => excessive nesting
                lax.encode, {[2^31 - 1] = 1} => not enough memory
                cjson.decode, string.rep('[', 1e6) => too many nested data structures (1001)
                lax.decode, string.rep('{"a":', 1e5) => too many nested data structures
                cjson.decode, '[' .. string.rep('{},', 5e5) => not enough memory
                cmsgpack.pack, wide => not enough memory
                cmsgpack.unpack, string.rep('\\145', 1e6) => nested too deeply
                cmsgpack.unpack, string.rep('\\1', 1e6) => too many return values
                cmsgpack.unpack, '\\221\\255\\255\\255\\255' => Missing bytes
                cmsgpack.unpack, '\\219\\255\\255\\255\\255' => Missing bytes
                cmsgpack.unpack, '\\129\\192\\1' => table index is nil
                struct.pack, string.rep('s', 8), big, big, big, big, big, big, big, big => not enough memory
                struct.unpack, string.rep('b', 1e6), big => too many results
                struct.unpack, 'c2147483647', big, 2^40 => data string too short
                """;
        for (String line : cases.lines().toList()) {
            String[] sides = line.split(" => ", 2);
            String script = prelude + "return select(2, pcall(" + sides[0] + "))";
            assertThat(client.call("EVAL", script, 0).text()).as(sides[0]).contains(sides[1]);
        }
    }

    @Test
    void randomValuesComeBackAndDamagedOnesAreRefused(Client client) throws IOException {
        for (int seed = 0; seed < SEEDS; seed++) {
            assertThat(run(client, "round-trips.lua", seed).number()).isGreaterThan(ROUNDS / 2);
        }
    }

    @Tag("peer")
    @Test
    void randomCallsGiveValkeysResultsAndErrors(Client olivine, Sandbox sandbox)
            throws IOException {
        Client valkey = sandbox.start(Peer.VALKEY).connect();
        for (int seed = 0; seed < SEEDS; seed++) {
            List<String> expected = run(valkey, "outcomes.lua", seed).texts();
            List<String> actual = run(olivine, "outcomes.lua", seed).texts();
            assertThat(expected).hasSizeGreaterThan(10 * ROUNDS);
            for (int i = 0; i < expected.size(); i++) {
                assertThat(actual.get(i)).as("seed %d", seed).isEqualTo(expected.get(i));
            }
        }
    }

    private static ParsedReply run(Client client, String script, int seed) throws IOException {
        return client.call("EVAL", source("dice.lua") + source(script), 0, seed, ROUNDS);
    }

    private static String source(String name) throws IOException {
        try (InputStream in = ScriptLibrariesIT.class.getResourceAsStream("/libraries/" + name)) {
            return new String(Objects.requireNonNull(in).readAllBytes(), ISO_8859_1);
        }
    }
}
