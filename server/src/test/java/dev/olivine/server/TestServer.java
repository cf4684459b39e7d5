package dev.olivine.server;

import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.storage.ModuleTypes;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** A server in this JVM, on a disk in memory and a clock that stands still, with one client. */
final class TestServer implements AutoCloseable {
    static final Path DIRECTORY = Path.of("/data");
    static final Path LOG_DIRECTORY = DIRECTORY.resolve("appendonlydir");
    static final long START_MILLIS = 1_800_000_000_000L;

    private static final long HEAP_BYTES = 512 << 20;

    final Server server;
    final InlineClient client;

    TestServer(MemoryDisk disk, String... flags) throws IOException {
        this(disk, new AtomicLong(START_MILLIS), flags);
    }

    TestServer(MemoryDisk disk, AtomicLong nowMillis, String... flags) throws IOException {
        this(disk, nowMillis, _ -> {}, flags);
    }

    /** Takes what to do with the server before it loads its directory. */
    TestServer(MemoryDisk disk, AtomicLong nowMillis, Consumer<Server> beforeLoad, String... flags)
            throws IOException {
        server = open(environment(disk, nowMillis, HEAP_BYTES, false), beforeLoad, flags);
        client = newClient();
    }

    /** Only the server, for one that may have no plain port. */
    static Server open(MemoryDisk disk, String... flags) throws IOException {
        return openWithHeap(disk, HEAP_BYTES, flags);
    }

    static Server openWithHeap(MemoryDisk disk, long heapBytes, String... flags)
            throws IOException {
        return open(
                environment(disk, new AtomicLong(START_MILLIS), heapBytes, false), _ -> {}, flags);
    }

    /** Opens a server that plans its heap as the daemon does, and so has less room to spare. */
    static Server openOwningHeap(MemoryDisk disk, long heapBytes, String... flags)
            throws IOException {
        return open(
                environment(disk, new AtomicLong(START_MILLIS), heapBytes, true), _ -> {}, flags);
    }

    private static Environment environment(
            MemoryDisk disk, AtomicLong nowMillis, long heapBytes, boolean ownsHeap) {
        return new Environment(
                () -> Instant.ofEpochMilli(nowMillis.get()),
                new Random(disk.seed),
                disk,
                heapBytes,
                ownsHeap,
                ModuleTypes.NONE);
    }

    private static Server open(
            Environment environment, Consumer<Server> beforeLoad, String... flags)
            throws IOException {
        List<String> arguments =
                new ArrayList<>(
                        List.of(
                                "--port",
                                "0",
                                "--bind",
                                "127.0.0.1",
                                "--dir",
                                DIRECTORY.toString()));
        arguments.addAll(List.of(flags));
        try {
            Server server =
                    Server.open(CommandLine.parse(arguments), environment, null, beforeLoad);
            server.serve();
            return server;
        } catch (SettingsException e) {
            throw new IllegalArgumentException(e);
        }
    }

    /** The offline tools, on the servers' directory. */
    static OfflineTools maintenance(MemoryDisk disk, Consumer<String> report, String... flags)
            throws SettingsException {
        List<String> arguments = new ArrayList<>(List.of("--dir", DIRECTORY.toString()));
        arguments.addAll(List.of(flags));
        return new OfflineTools(
                CommandLine.parse(arguments),
                environment(disk, new AtomicLong(START_MILLIS), HEAP_BYTES, false),
                report);
    }

    static int freePort() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return probe.getLocalPort();
        }
    }

    InlineClient newClient() throws IOException {
        return new InlineClient(server.port());
    }

    FutureTask<Boolean> closeInBackground() {
        FutureTask<Boolean> closing =
                new FutureTask<>(
                        () -> {
                            close();
                            return true;
                        });
        Thread.ofPlatform().start(closing);
        return closing;
    }

    @Override
    public void close() throws IOException {
        client.close();
        server.close();
    }
}
