package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.benchmarks.BenchmarkSetup.CpuPinning;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A lone client's waits, beside a client for each core that never lets its socket run dry. */
final class FloodSection {
    private interface SocketTraffic {
        void flow() throws IOException;
    }

    private FloodSection() {}

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        LoadGenerator probe = LoadGenerator.of("-t get -c 1 --duration 2");
        new RateComparison(setup, "flood", setup.products(), CpuPinning.ANYWHERE)
                .row("GET beside a flood on each core", (_, server) -> beside(setup, server, probe))
                .run(MeasuredServer.NO_AOF, 0, 0)
                .print();
    }

    private static LoadGenerator.LoadResult beside(
            BenchmarkSetup setup, MeasuredServer server, LoadGenerator probe)
            throws IOException, InterruptedException {
        byte[] requests = "*2\r\n$4\r\nINCR\r\n$5\r\nflood\r\n".repeat(4096).getBytes(US_ASCII);
        List<Socket> sockets = new ArrayList<>();
        try {
            for (int i = 0; i < setup.coreCount(); i++) {
                Socket socket = server.connect();
                sockets.add(socket);
                untilClosed(() -> socket.getOutputStream().write(requests));
                untilClosed(
                        () -> socket.getInputStream().transferTo(OutputStream.nullOutputStream()));
            }
            return probe.run(setup, server);
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static void untilClosed(SocketTraffic traffic) {
        Thread.ofPlatform()
                .daemon()
                .start(
                        () -> {
                            try {
                                while (true) {
                                    traffic.flow();
                                }
                            } catch (IOException closed) {
                                // The probe is done.
                            }
                        });
    }
}
