package dev.olivine.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

class RequestFuzzTest {
    private static final String WIRE =
            "*3\r\n"
                    + "$3\r\n"
                    + "SET\r\n"
                    + "$1\r\n"
                    + "k\r\n"
                    + "$12\r\n"
                    + "hello\r\n"
                    + "world\r\n"
                    + "#TS:1\r\n"
                    + "ECHO \"a\\x41\" 'b'\r\n"
                    + "*0\r\n"
                    + "*1\r\n"
                    + "$4\r\n"
                    + "PING\r\n";
    private static final List<String> PIECES =
            List.of(
                    "*",
                    "$",
                    "#",
                    "\r",
                    "\n",
                    "\r\n",
                    "-",
                    "0",
                    "9",
                    "2147483647",
                    "99999999999999999999",
                    "\"",
                    "'",
                    "\\",
                    "\0",
                    "");

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void garbledInputIsReadAlikeInAnyPiecesAndTakesNoMemoryThatItAnnounces(boolean fromLog)
            throws IOException {
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 10_000; round++) {
            StringBuilder wire =
                    new StringBuilder(fromLog ? WIRE.replaceFirst("ECHO.*\r\n", "") : WIRE);
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(wire.length());
                wire.replace(at, at + random.nextInt(3), PIECES.get(random.nextInt(PIECES.size())));
            }
            byte[] bytes = wire.toString().getBytes(ISO_8859_1);
            List<String> whole = read(bytes, bytes.length, fromLog);
            assertThat(read(bytes, 1 + random.nextInt(7), fromLog)).as("%s", wire).isEqualTo(whole);
            refused += !whole.isEmpty() && whole.getLast().startsWith("refused") ? 1 : 0;
        }
        assertThat(refused).isBetween(1000, 9900);
    }

    private static List<String> read(byte[] bytes, int step, boolean fromLog) throws IOException {
        RequestReader reader =
                fromLog
                        ? RequestReader.forLog()
                        : RequestReader.forClient(RequestLimits.NONE, MemoryAllowance.UNLIMITED);
        List<String> seen = new ArrayList<>();
        try {
            for (int at = 0; at < bytes.length; at += step) {
                reader.fill(new ByteArrayInputStream(bytes, at, step));
                for (Request next = reader.next(); next != null; next = reader.next()) {
                    seen.add(new String(next.data(), next.start(), next.size(), ISO_8859_1));
                }
            }
        } catch (ProtocolException e) {
            seen.add("refused at " + reader.requestOffset() + ": " + e.reply());
        }
        assertThat(reader.capacity()).isLessThan(4096);
        return seen;
    }
}
