package dev.olivine.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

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
        if (!setup.wants("GET beside a flood")) {
            return;
        }
        ResultTable table =
                new ResultTable("GET beside a flood on each core, ms", setup.products());
        setup.cores.moveGenerator(CpuPinning.ANYWHERE);
        try (SideBySide servers =
                new SideBySide(
                        setup, setup.products(), CpuPinning.ANYWHERE, MeasuredServer.NO_AOF)) {
            Samples<ValkeyBenchmark> runs =
                    servers.measure(server -> probe(setup, server), setup.millis(6000));
            table.add("p99", runs.map(ValkeyBenchmark::p99), Target.LESS);
            table.add("Worst", runs.map(ValkeyBenchmark::max), Target.LESS);
        } finally {
            setup.cores.moveGenerator(CpuPinning.CLIENTS_CORE);
        }
        table.print();
    }

    private static ValkeyBenchmark probe(BenchmarkSetup setup, MeasuredServer server)
            throws IOException, InterruptedException {
        byte[] requests = "*2\r\n$4\r\nINCR\r\n$5\r\nflood\r\n".repeat(4096).getBytes(US_ASCII);
        List<Socket> sockets = new ArrayList<>();
        try {
            for (int i = 0; i < setup.cores.count(); i++) {
                Socket socket = server.connect();
                sockets.add(socket);
                untilClosed(() -> socket.getOutputStream().write(requests));
                untilClosed(
                        () -> socket.getInputStream().transferTo(OutputStream.nullOutputStream()));
            }
            return ValkeyBenchmark.run(setup, server, 1000 * setup.longer, "-t get -c 1");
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
