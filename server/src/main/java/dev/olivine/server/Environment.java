package dev.olivine.server;

import dev.olivine.persistence.disk.Disk;
import dev.olivine.persistence.disk.SystemDisk;

import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.random.RandomGenerator;

/**
 * Everything that a server takes from the world, other than its settings and its sockets.
 *
 * @param disk a {@link dev.olivine.persistence.disk.NoDisk} for a server with no data directory
 */
public record Environment(InstantSource clock, RandomGenerator random, Disk disk, long heapBytes) {
    /** The real world, with the whole heap to one server. */
    public static Environment system() {
        return new Environment(
                InstantSource.system(),
                new SecureRandom(),
                new SystemDisk(),
                Runtime.getRuntime().maxMemory());
    }
}
