package dev.olivine.persistence.aof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.DiskFile;
import dev.olivine.persistence.disk.MappedFile;
import dev.olivine.persistence.disk.SystemDisk;

import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;

class QueueFormatTest {
    private static final FrameFormat FRAMES = new FrameFormat(0x0123456789ABCDEFL);
    private static final int CAPACITY = 200;

    private final Disk disk = new SystemDisk();
    private final ByteBuffer bytes = ByteBuffer.allocate(QueueImage.HEADER_BYTES + CAPACITY);
    private final QueueImage image = new QueueImage(bytes);

    @TempDir Path directory;
    private Path increment;
    private QueueRing ring;

    @BeforeEach
    void anchorTheQueue() throws IOException {
        increment = Files.write(directory.resolve("log"), FRAMES.fileHeader());
        FrameBuffer first = FrameBuffer.of("#first\r\n");
        try (DiskFile file = disk.open(increment)) {
            long length = first.writeTo(file, FrameFormat.FILE_HEADER_BYTES, FRAMES, 1);
            image.anchor(FrameFormat.FILE_HEADER_BYTES, first.line());
            InstantSource clock = InstantSource.fixed(Instant.ofEpochMilli(2));
            ring = new QueueRing(image.ring(), FRAMES, length, clock, () -> true);
        }
    }

    /** Format version 1. Every later release must read this. */
    @Test
    void theFileIsLaidOutAsTheFormatSays() throws IOException {
        add("#one\r\n", "#two\r\n");
        image.raiseFloor(94);
        String queued = queued();
        drain();
        String log = Files.readString(increment, ISO_8859_1);
        assertThat(queued).isEqualTo(log.substring(94));
        assertThat(new String(bytes.array(), ISO_8859_1))
                .isEqualTo(
                        "OLVQUEUE\0\0\0\1\0\0\0\0"
                                + "\0\0\0\0\0\0\0\46"
                                + "\0\0\0\0\0\0\0\136"
                                + "\377\377\377\377\377\377\377\241"
                                + log.substring(38, 86)
                                + "\0".repeat(40)
                                + log.substring(200)
                                + "\0".repeat(92)
                                + log.substring(94, 200));
    }

    @Test
    void onlyWhatTheLogLacksIsFoundOnEveryLap() throws IOException {
        for (int i = 0; i < 100; i++) {
            String text = "#" + "x".repeat(i) + "\r\n";
            add(text);
            assertThat(queued()).hasSize(FrameFormat.LINE_BYTES + text.length()).endsWith(text);
            drain();
            assertThat(queued()).isEmpty();
        }
    }

    @Test
    void aFrameThatWouldOverwriteAnUnwrittenOneIsNotAccepted() throws IOException {
        add("x".repeat(50));
        assertThat(ring.add(FrameBuffer.of("y".repeat(55)))).isFalse();
        add("y".repeat(54));
        assertThat(queued()).hasSize(CAPACITY);
    }

    @Test
    void aFlippedByteEndsTheFramesBeforeItsOwn() throws IOException {
        add("#one\r\n", "#two\r\n", "#six\r\n");
        String whole = queued();
        for (int at = 0; at < whole.length(); at++) {
            int index = QueueImage.HEADER_BYTES + (94 + at) % CAPACITY;
            bytes.array()[index] ^= 1;
            assertThat(queued()).isEqualTo(whole.substring(0, at / 54 * 54));
            bytes.array()[index] ^= 1;
        }
    }

    @Test
    void aLogBelowTheFloorIsAnOlderCopy() throws IOException {
        byte[] copy = Files.readAllBytes(increment);
        add("#one\r\n");
        drain();
        long length = Files.size(increment);
        Files.write(increment, copy);
        assertThat(queued()).as("for a copy of a live directory").endsWith("#one\r\n");
        image.raiseFloor(length);
        assertThat(queued()).isEmpty();
    }

    @Test
    void aFileThatIsCutShortOrBlankHoldsNoWrongFrame() throws IOException {
        add("#one\r\n");
        String whole = queued();
        for (int length = 0; length < bytes.capacity(); length++) {
            assertThat(queuedIn(Arrays.copyOf(bytes.array(), length))).isIn("", whole);
        }
        image.wipe();
        assertThat(bytes.array()).containsOnly(0);
        assertThat(queued()).isEmpty();
    }

    @Test
    void aLaterFormatIsRefusedAsSuch() {
        bytes.putInt(8, QueueImage.VERSION + 1);
        assertThatThrownBy(this::queued).hasMessageContaining("later Olivine");
    }

    @Test
    void aMappedFileIsPrivateFullAndSharedWithReaders() throws IOException {
        Path path = Files.writeString(directory.resolve("mapped"), "older bytes");
        MappedFile mapped = disk.createMapped(path, 100_000);
        Assumptions.assumeTrue(mapped != null, "this file system copies on write");
        mapped.bytes().put(99_999, (byte) 7);
        byte[] expected = new byte[100_000];
        expected[99_999] = 7;
        assertThat(path).hasBinaryContent(expected);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                .isEqualTo("rw-------");
        mapped.delete();
        assertThat(path).doesNotExist();
    }

    @Test
    void aMappingThatFailsTakesNoFrameUntilItIsMadeAnew() throws IOException {
        Path path = directory.resolve("mapped");
        QueueFile file = new QueueFile(disk, path);
        FrameBuffer anchor = FrameBuffer.of("#first\r\n");
        ByteBuffer mapped = file.anchor(FrameFormat.FILE_HEADER_BYTES, anchor);
        Assumptions.assumeTrue(mapped != null, "this file system copies on write");
        ring = new QueueRing(mapped, FRAMES, 94, InstantSource.system(), () -> true);
        Files.write(path, new byte[0]);

        assertThat(ring.add(FrameBuffer.of("#one\r\n"))).isFalse();
        assertThat(ring.size()).isZero();
        assertThat(ring.accepts(1)).isFalse();
        file.raiseFloor(() -> 94);
        file.wipe();

        assertThat(file.anchor(FrameFormat.FILE_HEADER_BYTES, anchor)).isNotNull();
        assertThat(Files.readString(path, ISO_8859_1)).startsWith("OLVQUEUE");
        file.deleteOwn();
    }

    /** The interpreter reports a failed store at once, so only compiled code shows this. */
    @Test
    void aFailedStoreIsReportedInTimeByCompiledCodeToo() throws IOException {
        Path path = directory.resolve("mapped");
        MappedFile mapped = disk.createMapped(path, 100_000);
        Assumptions.assumeTrue(mapped != null, "this file system copies on write");
        byte[] frame = new byte[100];
        for (int round = 0; round < 20; round++) {
            Files.write(path, new byte[100_000]);
            for (int i = 0; i < 200_000; i++) {
                var _ = stores(mapped.bytes(), frame);
            }
            Files.write(path, new byte[0]);

            assertThat(stores(mapped.bytes(), frame)).isFalse();
        }
    }

    /** Cutting the other file short would crash the server that has mapped it. */
    @Test
    void deletingAMappedFileSparesAnotherThatHasTakenItsName() throws IOException {
        Path path = directory.resolve("mapped");
        MappedFile mapped = disk.createMapped(path, 100_000);
        Assumptions.assumeTrue(mapped != null, "this file system copies on write");
        Files.move(path, directory.resolve("moved"));
        Files.writeString(path, "another's");
        mapped.delete();
        assertThat(path).hasContent("another's");
    }

    private static boolean stores(ByteBuffer mapping, byte[] source) {
        try {
            mapping.put(0, source, 0, source.length);
            MappedFile.checkStores();
            return true;
        } catch (InternalError e) {
            return false;
        }
    }

    private void add(String... texts) {
        for (String text : texts) {
            assertThat(ring.add(FrameBuffer.of(text))).isTrue();
        }
    }

    private void drain() throws IOException {
        QueueRing.RingRange frames = ring.unwritten(0);
        try (DiskFile file = disk.open(increment)) {
            frames.writeTo(file);
        }
        ring.writtenTo(frames.to());
    }

    private String queued() throws IOException {
        return queuedIn(bytes.array());
    }

    private String queuedIn(byte[] content) throws IOException {
        Path file = Files.write(directory.resolve("queue"), content);
        LogFileScan scan =
                LogFileScan.ofIncrement(disk, increment, disk.size(increment), true, 1024);
        return new String(QueueImage.read(disk, file).framesAfter(disk, scan).bytes(), ISO_8859_1);
    }
}
