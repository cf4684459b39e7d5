package dev.olivine.it.benchmark;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.olivine.it.benchmark.Rig.Place;

import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A lone client's waits, beside a client for each core that never lets its socket run dry. */
final class Flood {
    private interface Traffic {
        void flow() throws IOException;
    }

    private Flood() {}

    static void measure(Rig rig) throws IOException, InterruptedException {
        Load probe = Load.of("-t get -c 1 --duration 2");
        new Contest(rig, "flood", rig.products(), Place.ANYWHERE)
                .row("GET beside a flood on each core", (_, server) -> beside(rig, server, probe))
                .run(Instance.NO_AOF, 0, 0)
                .print();
    }

    private static Load.Result beside(Rig rig, Instance server, Load probe)
            throws IOException, InterruptedException {
        byte[] requests = "*2\r\n$4\r\nINCR\r\n$5\r\nflood\r\n".repeat(4096).getBytes(US_ASCII);
        List<Socket> sockets = new ArrayList<>();
        try {
            for (int i = 0; i < rig.coreCount(); i++) {
                Socket socket = server.connect();
                sockets.add(socket);
                untilClosed(() -> socket.getOutputStream().write(requests));
                untilClosed(
                        () -> socket.getInputStream().transferTo(OutputStream.nullOutputStream()));
            }
            return probe.run(rig, server);
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static void untilClosed(Traffic traffic) {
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
