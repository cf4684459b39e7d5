package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

class SyncedLengthTest {
    private static final String LONG_FRAME = "#".repeat(2000) + "\r\n";

    private TestLog log;

    @BeforeEach
    void makeLog(@TempDir Path directory) throws IOException {
        log = new TestLog(directory);
    }

    @Test
    void itFollowsTheSyncsAndGoesWhenAllIsSyncedForGood() throws IOException {
        Path path = log.files.path(log.files.increment(1).name());
        try (IncrementFile file = log.files.createIncrement(log.files.increment(1))) {
            file.append(FrameBuffer.of(LONG_FRAME), 0);
            assertThat(SyncedLength.of(log.disk, path)).isEqualTo(FrameFormat.FILE_HEADER_BYTES);
            file.sync();
            assertThat(SyncedLength.of(log.disk, path)).isEqualTo(Files.size(path));
        }
        assertThat(SyncedLength.of(log.disk, path)).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void aGarbledFileSaysThatNothingIsSynced() throws IOException {
        Path increment = log.increment(1);
        Files.writeString(Path.of(SyncedLength.nameFor(increment.toString())), "00000zz");
        assertThat(SyncedLength.of(log.disk, increment)).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aBlankSectorIsDamageOnlyIfItWasSynced(boolean synced) throws IOException {
        try (IncrementFile file = log.files.createIncrement(log.files.increment(1))) {
            file.append(FrameBuffer.of(LONG_FRAME), 0);
            file.append(FrameBuffer.of(LONG_FRAME), 0);
            if (synced) {
                file.sync();
            }
        }
        TestLog.overwrite(log.files.path(log.files.increment(1).name()), 512, new byte[512]);

        LogFileScan last = log.scan().parts().getLast();
        assertThat(last.goodLength()).isEqualTo(FrameFormat.FILE_HEADER_BYTES);
        assertThat(last.damage() != null).isEqualTo(synced);
    }
}
