package dev.olivine.server;

import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/**
 * Puts logs and dumps, Olivine's or a peer's, on a {@link MemoryDisk}. Each holds the one key
 * {@code k}, or with a null value, nothing.
 */
final class DirectoryBuilder {
    static final Path DUMP = TestServer.DIRECTORY.resolve("dump.rdb");

    final MemoryDisk disk = new MemoryDisk(1);

    /** Runs a server on the directory, for some commands and a clean stop. */
    DirectoryBuilder run(String... commands) throws IOException {
        try (TestServer server = new TestServer(disk)) {
            server.client.pipeline(List.of(commands));
        }
        return this;
    }

    DirectoryBuilder ourLog(String value) throws IOException {
        return run(value == null ? "PING" : "SET k " + value);
    }

    DirectoryBuilder peersLog(String value) {
        put(
                TestServer.LOG_DIRECTORY.resolve("appendonly.aof.manifest"),
                "file appendonly.aof.3.base.rdb seq 3 type b\n"
                        + "file appendonly.aof.3.incr.aof seq 3 type i\n");
        put(TestServer.LOG_DIRECTORY.resolve("appendonly.aof.3.base.rdb"), peersSnapshot(null));
        return put(TestServer.LOG_DIRECTORY.resolve("appendonly.aof.3.incr.aof"), commands(value));
    }

    /** As Redis had it before version 7. */
    DirectoryBuilder peersLogFile(String value) {
        return put(TestServer.DIRECTORY.resolve("appendonly.aof"), commands(value));
    }

    DirectoryBuilder ourDump(String value) throws IOException {
        return put(
                DUMP,
                FakePrimary.snapshotAfter(List.of(value == null ? "PING" : "SET k " + value)));
    }

    DirectoryBuilder peersDump(String value) {
        return put(DUMP, peersSnapshot(value));
    }

    DirectoryBuilder put(Path file, String bytes) {
        disk.put(file, Bytes.of(bytes).array());
        return this;
    }

    private static String commands(String value) {
        return value == null ? "" : Bytes.of(Request.of("SET", "k", value).data()).toString();
    }

    /** Version 3, which has no checksum. */
    private static String peersSnapshot(String value) {
        String key = value == null ? "" : "\0\1k" + (char) value.length() + value;
        return "REDIS0003\372\11redis-ver\0058.8.0\372\5ctime\0121800000100" + key + "\377";
    }
}
