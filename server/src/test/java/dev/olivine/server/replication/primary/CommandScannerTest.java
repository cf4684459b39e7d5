package dev.olivine.server.replication.primary;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.Request;

import org.junit.jupiter.api.Test;

import java.util.Arrays;

class CommandScannerTest {
    private static final String BEFORE =
            command("SET", "xnack", command("XNACK")) + command("XNACKS", "") + command("PING");

    @Test
    void nameIsFoundOnlyAsACommandWhereverThePiecesAreCut() {
        byte[] stream = (BEFORE + command("xNack", "key")).getBytes(ISO_8859_1);
        for (int size = 1; size <= stream.length; size++) {
            CommandScanner scanner = new CommandScanner(ReplicaKind.VALKEY.unknownForms());
            CommandScanner.FoundCommand found = null;
            int from = -size;
            while (found == null) {
                from += size;
                byte[] piece =
                        Arrays.copyOfRange(stream, from, Math.min(from + size, stream.length));
                found = scanner.scan(piece, piece.length);
            }
            assertThat(found.description()).isEqualTo("XNACK");
            assertThat(from + found.start()).isEqualTo(Math.max(BEFORE.length(), from));
        }
    }

    private static String command(String... words) {
        Request request = Request.of(words);
        return new String(request.data(), request.start(), request.size(), ISO_8859_1);
    }
}
