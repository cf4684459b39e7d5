package dev.olivine.persistence.loading;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.persistence.disk.DirectoryLayout;
import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.SystemDisk;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

class KnownDumpsTest {
    private static final Instant SAVED = Instant.ofEpochSecond(1_700_000_000);

    private final Disk disk = new SystemDisk();
    private DirectoryLayout layout;

    @BeforeEach
    void makeDirectory(@TempDir Path directory) throws IOException {
        layout = new DirectoryLayout(directory, "dump.rdb", "log", "a.aof");
        disk.createDirectory(layout.logDirectory());
    }

    @Test
    void noFileIsNotTheSameAsNoDump() throws IOException {
        assertThat(KnownDumps.read(disk, layout)).isNull();
        KnownDumps.write(disk, layout, List.of());
        assertThat(KnownDumps.read(disk, layout).includes(dump("a", SAVED))).isFalse();
    }

    @Test
    void bothDumpsOfASaveInProgressAreKnown() throws IOException {
        List<DumpStamp> both = List.of(dump("a", SAVED), dump("b", SAVED.plusSeconds(1)));
        KnownDumps.write(disk, layout, both);
        assertThat(both).allMatch(KnownDumps.read(disk, layout)::includes);
    }

    @Test
    void theSameBytesPutBackLaterAreNotKnown() throws IOException {
        KnownDumps.write(disk, layout, List.of(dump("a", SAVED)));
        assertThat(KnownDumps.read(disk, layout).includes(dump("a", SAVED.plusSeconds(1))))
                .isFalse();
    }

    @Test
    void inACopiedDirectoryOnlyTheBytesCount() throws IOException {
        KnownDumps.write(disk, layout, List.of(dump("a", SAVED)));
        Instant copied = SAVED.plusSeconds(60);
        disk.setModified(layout.knownDumps(), copied);

        KnownDumps known = KnownDumps.read(disk, layout);
        assertThat(known.includes(dump("a", copied))).isTrue();
        assertThat(known.includes(dump("b", copied))).isFalse();
    }

    private DumpStamp dump(String content, Instant modified) throws IOException {
        Files.writeString(layout.dump(), content);
        disk.setModified(layout.dump(), modified);
        return DumpStamp.of(disk, layout.dump());
    }
}
