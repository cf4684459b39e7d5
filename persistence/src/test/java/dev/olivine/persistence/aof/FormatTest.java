package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.persistence.log.Effects;
import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

class FormatTest {
    /** Format version 1. Every later release must read this. */
    private static final String VERSION_1 =
            "#OLIVINE:1:0123456789abcdef:255a1cb0\r\n"
                    + "#F:00000000007a:01a3185c5000:3c8d35e8:b03e171e\r\n"
                    + "*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n"
                    + "*1\r\n$5\r\nMULTI\r\n"
                    + "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$1\r\nv\r\n"
                    + "*2\r\n$6\r\nSELECT\r\n$1\r\n2\r\n"
                    + "*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n"
                    + "*1\r\n$4\r\nEXEC\r\n";

    @TempDir Path directory;

    @Test
    void aFrameIsWrittenAsTheFormatSays() throws IOException {
        Effects effects = new Effects();
        effects.add(0, Request.of("SET", "k", "v"));
        effects.add(2, Bytes.of("DEL"), Bytes.of("k"));
        FrameBuffer batch = new FrameBuffer();
        batch.add(effects);
        FrameFormat frames = new FrameFormat(0x0123456789ABCDEFL);
        Path file = Files.write(directory.resolve("log"), frames.fileHeader());
        try (DiskFile out = new SystemDisk().open(file)) {
            batch.writeTo(out, FrameFormat.FILE_HEADER_BYTES, frames, 1_800_000_000_000L);
        }
        assertThat(Files.readString(file, ISO_8859_1)).isEqualTo(VERSION_1);
        assertThat(scan(VERSION_1).goodLength()).isEqualTo(VERSION_1.length());
    }

    @Test
    void aCopyOfAFrameInsideATornValueIsNotTakenForOne() throws IOException {
        LogFileScan scan = scan(VERSION_1 + "#F:00" + VERSION_1);
        assertThat(scan.isTorn()).isTrue();
        assertThat(scan.goodLength()).isEqualTo(VERSION_1.length());
    }

    @Test
    void commandsThatAnotherServerAppendedAreNotCutOffAsATornTail() throws IOException {
        LogFileScan scan = scan(VERSION_1 + "*2\r\n$3\r\nDEL\r\n$1\r\nk\r\n");
        assertThat(scan.isTorn()).isFalse();
        assertThat(scan.hasBareCommands()).isTrue();
    }

    @Test
    void aLaterFormatIsRefusedAsSuch() throws IOException {
        assertThat(scan(VERSION_1.replace("OLIVINE:1", "OLIVINE:2")).damage())
                .hasMessageContaining("later Olivine");
    }

    private LogFileScan scan(String content) throws IOException {
        Path file = Files.writeString(directory.resolve("scanned"), content, ISO_8859_1);
        return LogFileScan.ofIncrement(new SystemDisk(), file, content.length(), true, 1024);
    }
}
