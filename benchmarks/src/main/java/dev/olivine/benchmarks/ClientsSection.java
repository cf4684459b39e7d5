package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;
import dev.olivine.benchmarks.load.WorkloadFile;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;

/** GET and SET with short pipelines or none: rates, p99, and the CPU of an idle server. */
final class ClientsSection {
    private record ClientsRow(
            String command, int clients, int depth, boolean logged, double ratio) {
        String name() {
            return "%s%s, %d × %d"
                    .formatted(command, logged ? " with the log" : "", clients, depth);
        }
    }

    private static final List<ClientsRow> ROWS =
            List.of(
                    new ClientsRow("GET", 50, 16, false, 1.2),
                    new ClientsRow("SET", 50, 16, false, 1.4),
                    new ClientsRow("SET", 50, 16, true, 1.6),
                    new ClientsRow("GET", 50, 1, false, 1.0),
                    new ClientsRow("SET", 50, 1, false, 1.0),
                    new ClientsRow("SET", 50, 1, true, 1.0),
                    new ClientsRow("GET", 1, 1, false, 1.2),
                    new ClientsRow("SET", 1, 1, false, 1.2),
                    new ClientsRow("SET", 1, 1, true, 1.2));

    private static final String IDLE = "Idle, with a client connected";

    private ClientsSection() {}

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable rates =
                new ResultTable("Clients × depth, thousands a second", setup.products());
        ResultTable waits = new ResultTable("Clients × depth, p99 in ms", setup.products());
        for (ClientsRow row : ROWS) {
            if (setup.wants(row.name())) {
                PreparedLoad load = new PreparedLoad(workload(row), row.clients(), row.depth());
                Samples<Turn> turns =
                        setup.sharedServers()
                                .measure(load, setup.millis(400), setup.millis(10_000));
                rates.add(
                        row.name(),
                        turns.map(turn -> turn.rate() / 1000),
                        Target.ratioAtLeast(row.ratio()));
                waits.add(row.name(), turns.map(turn -> turn.load().p99()), Target.ratioAtMost(1));
            }
        }
        rates.print();
        waits.print();
        if (setup.wants(IDLE)) {
            ResultTable idle = new ResultTable("Percent of a core", setup.products());
            Samples<Double> percents = new Samples<>();
            for (MeasuredServer server : setup.sharedServers().servers) {
                percents.add(server.product, idlePercent(server, setup.millis(1500)));
            }
            idle.add(IDLE, percents, Target.figureAtMost(1));
            idle.print();
        }
    }

    /** Rewrites are off, because {@link GrowthSection} measures those. */
    private static Workload workload(ClientsRow row) throws IOException {
        Workload plain = WorkloadFile.row("strings.txt", row.command());
        return row.logged()
                ? plain.with("config auto-aof-rewrite-percentage 0").with("config appendonly yes")
                : plain;
    }

    private static double idlePercent(MeasuredServer server, Duration time)
            throws IOException, InterruptedException {
        try (Socket client = server.connect()) {
            server.exchange(client, "PING");
            CpuSnapshot before = server.cpu();
            Thread.sleep(time);
            return 100 * server.cpu().secondsSince(before) / (time.toNanos() / 1e9);
        }
    }
}
