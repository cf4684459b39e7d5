package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;

class LogArchiveTest {
    private static final Set<String> WHOLE_LOG =
            Set.of("a.aof.manifest", "a.aof.1.base.rdb", "a.aof.1.incr.aof");

    private TestLog log;
    private LogArchive archive;

    @BeforeEach
    void makeLog(@TempDir Path directory) throws IOException {
        log = new TestLog(directory);
        log.increment(1);
        archive = new LogArchive(log.files);
    }

    @Test
    void aRemovedLogLiesWholeInASubdirectoryThatWasNotThere() throws IOException {
        log.disk.createDirectory(log.files.path("old"));
        Path target = archive.remove(log.scan(), "old");

        assertThat(log.disk.list(target)).isEqualTo(WHOLE_LOG);
        assertThat(log.files.names()).containsOnly("old", "old+");
        assertThat(log.files.isActive()).isFalse();
    }

    @Test
    void aMoveThatACrashCutShortIsFinished() throws IOException {
        archive.prepare(log.scan(), "old");
        log.disk.delete(log.files.manifestPath());
        log.disk.createDirectory(log.files.path("old"));
        log.disk.rename(log.files.path("a.aof.1.base.rdb"), log.files.path("old/a.aof.1.base.rdb"));

        assertThat(log.files.isActive()).isFalse();
        assertThat(log.disk.list(archive.finish())).isEqualTo(WHOLE_LOG);
    }

    @Test
    void aMoveIsCalledOffIfItsLogIsStillInUse() throws IOException {
        archive.prepare(log.scan(), "old");

        assertThat(archive.finish()).isNull();
        assertThat(log.files.names()).isEqualTo(WHOLE_LOG);
    }

    @Test
    void theLogThatReplacedItStays() throws IOException {
        archive.prepare(log.scan(), "old");
        log.increment(2);
        log.files.writeManifest(log.files.newManifest(2));

        assertThat(log.disk.list(archive.finish())).isEqualTo(WHOLE_LOG);
        assertThat(log.files.names()).containsOnly("old", "a.aof.manifest", "a.aof.2.incr.aof");
    }
}
