package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

class LogScanTest {
    private static final String DEL = "*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n";
    private static final int FIRST_PAYLOAD = FrameFormat.FILE_HEADER_BYTES + FrameFormat.LINE_BYTES;

    private TestLog log;

    @BeforeEach
    void makeLog(@TempDir Path directory) throws IOException {
        log = new TestLog(directory);
    }

    @Test
    void aWholeLogIsOursAndKnowsItsLastWrite() throws IOException {
        log.increment(1, DEL, DEL);
        LogScan scan = log.scan();
        assertThat(scan.firstBadPart()).isEqualTo(-1);
        assertThat(scan.isForeign()).isFalse();
        assertThat(scan.writtenMillis(log.disk)).isEqualTo(2000);
    }

    @Test
    void aFileThatEndsAnywhereInItsLastFrameIsTornAndNotDamaged() throws IOException {
        Path file = log.increment(1, DEL, DEL);
        byte[] whole = Files.readAllBytes(file);
        int firstEnd = FIRST_PAYLOAD + DEL.length();
        for (int length = firstEnd + 1; length < whole.length; length++) {
            Files.write(file, Arrays.copyOf(whole, length));
            LogFileScan last = log.scan().parts().getLast();
            assertThat(last.goodLength()).isEqualTo(firstEnd);
            assertThat(last.damage()).isNull();
        }
    }

    @Test
    void aBadFrameBeforeAGoodOneIsDamageThatARepairCutsOffAndKeeps() throws IOException {
        Path file = log.increment(1, DEL, DEL, DEL);
        TestLog.overwrite(
                file, FIRST_PAYLOAD + DEL.length() + FrameFormat.LINE_BYTES, new byte[] {'x'});
        byte[] damaged = Files.readAllBytes(file);
        assertThat(log.scan().parts().getLast().damage())
                .hasMessageContaining("the log goes on at");

        assertThat(LogRepair.run(log.files, log.scan()))
                .singleElement()
                .satisfies(copy -> assertThat(copy).hasBinaryContent(damaged));
        assertThat(log.scan().firstBadPart()).isEqualTo(-1);
        assertThat(file).hasSize(FIRST_PAYLOAD + DEL.length());
    }

    @Test
    void aLinkLeadsToAnIncrementThatTheManifestLacks() throws IOException {
        log.increment(1, DEL, FrameFormat.CONTINUED);
        log.increment(2, DEL);
        assertThat(log.scan().manifest()).isEqualTo(log.manifest.plus(log.files.increment(2)));
    }

    @Test
    void anIncrementWithNoLinkMayNotBeFollowed() throws IOException {
        log.increment(1, DEL);
        log.increment(2, DEL);
        log.files.writeManifest(log.manifest.plus(log.files.increment(2)));
        assertThat(log.scan().parts().get(1).damage()).hasMessageContaining("a later file follows");
    }

    @Test
    void aMissingIncrementIsDamage() throws IOException {
        assertThat(log.scan().parts().getLast().damage()).hasMessageContaining("is missing");
    }

    @Test
    void aLogThatGrowsAfterItsScanIsRefused() throws IOException {
        Path file = log.increment(1, DEL);
        LogScan scan = log.scan();
        TestLog.overwrite(file, (int) Files.size(file), new byte[1]);
        assertThatThrownBy(() -> scan.checkUnchanged(log.disk)).hasMessageContaining("has changed");
    }
}
