package dev.olivine.persistence.disk;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Reads a stretch of a file, and logs how far it has come if that is long. */
public final class ProgressInput extends InputStream {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressInput.class);
    private static final int MEGABYTE = 1024 * 1024;
    private static final int REPORT_EVERY_BYTES = 64 * MEGABYTE;

    private final InputStream in;
    private final Path file;
    private final long length;
    private long position;

    public ProgressInput(FileSource disk, Path file, long from, long to) throws IOException {
        this.in = disk.read(file, from);
        this.position = from;
        this.file = file;
        this.length = to;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] bytes, int offset, int count) throws IOException {
        if (position == length) {
            return -1;
        }
        int read =
                in.read(
                        bytes,
                        offset,
                        (int) Math.min(Math.min(count, MEGABYTE), length - position));
        long before = position;
        position += Math.max(read, 0);
        if (position / REPORT_EVERY_BYTES > before / REPORT_EVERY_BYTES) {
            LOG.info(
                    "Loading {}: {} of {} MB ({}%)",
                    file.getFileName(),
                    position / MEGABYTE,
                    length / MEGABYTE,
                    100 * position / length);
        }
        return read;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
