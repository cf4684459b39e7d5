package dev.olivine.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.olivine.benchmarks.load.PreparedLoad;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Servers that are up together and take a load in turns, so that a change in the machine's speed
 * falls on all of them.
 */
final class SideBySide implements AutoCloseable {
    /** One turn of a load. */
    interface TurnTaker<T> {
        T take(MeasuredServer server) throws IOException, InterruptedException;
    }

    private final BenchmarkSetup setup;
    final List<MeasuredServer> servers = new ArrayList<>();

    SideBySide(
            BenchmarkSetup setup,
            List<ServerProduct> products,
            CpuPinning place,
            List<String> flags)
            throws IOException, InterruptedException {
        this.setup = setup;
        for (ServerProduct product : products) {
            servers.add(new MeasuredServer(setup, product, place, flags));
        }
    }

    /**
     * Loads a workload's data, warms up for at most so long, and runs the rounds. A server that
     * answers with an error gets no figures. That fails the row, unless it is one peer of two,
     * which may lack a command.
     */
    Samples<Turn> measure(PreparedLoad load, Duration turn, Duration warmUp)
            throws IOException, InterruptedException {
        String row = load.workload().name();
        Map<MeasuredServer, WorkloadRun> runs = new LinkedHashMap<>();
        List<MeasuredServer> working = new ArrayList<>();
        try {
            for (MeasuredServer server : servers) {
                WorkloadRun run = new WorkloadRun(server);
                runs.put(server, run);
                try {
                    run.prepare(load);
                    run.warmUp(warmUp);
                    working.add(server);
                } catch (IOException e) {
                    System.err.println(row + ": " + server.product.title() + ": " + e.getMessage());
                }
            }
            if (!working.contains(servers.getFirst())
                    || working.size() < Math.min(servers.size(), 2)) {
                setup.noteFailure(row);
            }
            return takeTurns(working, server -> requireNonNull(runs.get(server)).turn(turn));
        } finally {
            for (WorkloadRun run : runs.values()) {
                run.close();
            }
        }
    }

    /** Warms up with a load that another program sends, and runs the rounds. */
    <T> Samples<T> measure(TurnTaker<T> load, Duration warmUp)
            throws IOException, InterruptedException {
        for (MeasuredServer server : servers) {
            WarmUp.run(server, warmUp, () -> load.take(server));
        }
        return takeTurns(servers, load);
    }

    @Override
    public void close() throws IOException {
        for (MeasuredServer server : servers) {
            server.close();
        }
    }

    private <T> Samples<T> takeTurns(List<MeasuredServer> takers, TurnTaker<T> load)
            throws IOException, InterruptedException {
        Samples<T> samples = new Samples<>();
        for (int round = 0; round < setup.rounds; round++) {
            for (MeasuredServer server : BenchmarkSetup.inTurn(takers, round)) {
                samples.add(server.product, load.take(server));
                WarmUp.awaitCompiler(server);
            }
        }
        return samples;
    }
}
