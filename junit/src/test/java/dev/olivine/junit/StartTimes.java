package dev.olivine.junit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.util.Arrays;
import java.util.List;

/**
 * Measures what the annotation does before a class's first test, up to the reply to a first PING:
 * once in this new JVM, and then 200 times more. docs/performance/benchmarks.md has the command.
 */
final class StartTimes {
    private StartTimes() {}

    public static void main(String[] args) throws IOException {
        double cold = millisToStart();
        double[] warm = new double[200];
        for (int i = 0; i < warm.length; i++) {
            warm[i] = millisToStart();
        }
        double second = warm[0];
        Arrays.sort(warm);
        System.out.printf(
                "cold %.0f ms, second %.1f ms; warm median %.1f ms, 99th percentile %.1f ms%n",
                cold, second, warm[100], warm[197]);
    }

    private static double millisToStart() throws IOException {
        long started = System.nanoTime();
        OlivineServer server = new OlivineServer(List.of(), false);
        server.reset();
        try (Socket socket = new Socket(server.host(), server.port())) {
            socket.getOutputStream().write("PING\r\n".getBytes(US_ASCII));
            if (!new String(socket.getInputStream().readNBytes(7), US_ASCII).equals("+PONG\r\n")) {
                throw new IOException("no PONG");
            }
            return (System.nanoTime() - started) / 1e6;
        } finally {
            server.stop();
        }
    }
}
