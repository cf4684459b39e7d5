package dev.olivine.persistence.disk;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;

/** Gives the bytes of files. */
public interface FileSource {
    InputStream read(Path file, long offset) throws IOException;
}
