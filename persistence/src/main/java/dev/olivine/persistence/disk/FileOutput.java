package dev.olivine.persistence.disk;

import java.io.IOException;
import java.io.OutputStream;

/** Writes a file from its start. Not buffered. */
public final class FileOutput extends OutputStream {
    /**
     * The file is synced this often, because one large sync at the end would delay the log's syncs.
     */
    public static final int SYNC_EVERY_BYTES = 32 * 1024 * 1024;

    private final DiskFile file;
    private long size;
    private long syncedSize;

    public FileOutput(DiskFile file) {
        this.file = file;
    }

    @Override
    public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        file.write(size, bytes, offset, length);
        size += length;
        if (size - syncedSize >= SYNC_EVERY_BYTES) {
            sync();
        }
    }

    public void sync() throws IOException {
        file.sync();
        syncedSize = size;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
