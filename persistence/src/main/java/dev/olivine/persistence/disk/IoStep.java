package dev.olivine.persistence.disk;

import java.io.IOException;

/** A piece of work that may fail on the disk. */
public interface IoStep {
    void run() throws IOException;
}
