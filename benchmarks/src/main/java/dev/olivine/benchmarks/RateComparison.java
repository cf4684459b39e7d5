package dev.olivine.benchmarks;

import static java.util.Objects.requireNonNull;

import dev.olivine.benchmarks.BenchmarkSetup.CpuPinning;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A section in which the servers run side by side, and take each row's load in turns. A first round
 * warms them up, and does not count.
 */
final class RateComparison {
    private record CpuCost(double serverMicros, double clientMicros) {}

    private final BenchmarkSetup setup;
    private final String section;
    private final List<ServerProduct> products;
    private final CpuPinning place;
    private final ResultTable<LoadGenerator.LoadResult> results = new ResultTable<>();
    private final ResultTable<CpuCost> costs = new ResultTable<>();
    private final Map<String, LoadGenerator> rows = new LinkedHashMap<>();
    private boolean hasResults;

    RateComparison(BenchmarkSetup setup, String section) {
        this(setup, section, setup.products(), CpuPinning.SERVERS_CORE);
    }

    RateComparison(
            BenchmarkSetup setup, String section, List<ServerProduct> products, CpuPinning place) {
        this.setup = setup;
        this.section = section;
        this.products = products;
        this.place = place;
    }

    RateComparison row(String name, String arguments) {
        return row(name, LoadGenerator.of(arguments));
    }

    RateComparison row(String name, LoadGenerator load) {
        if (setup.wants(section, name)) {
            rows.put(name, load);
        }
        return this;
    }

    /** Runs the rows since the last call, on new servers that hold so many strings. */
    RateComparison run(List<String> flags, int keys, int valueBytes)
            throws IOException, InterruptedException {
        List<MeasuredServer> servers = new ArrayList<>();
        try {
            for (ServerProduct product : rows.isEmpty() ? List.<ServerProduct>of() : products) {
                servers.add(new MeasuredServer(setup, product, place, flags));
                if (keys > 0) {
                    LoadGenerator.forEachKey(keys, "-t set -d " + valueBytes)
                            .run(setup, servers.getLast());
                    servers.getLast().settle();
                }
            }
            for (int round = 0; round <= setup.rounds && !rows.isEmpty(); round++) {
                System.err.printf("%s: round %d of %d%n", section, round, setup.rounds);
                for (String row : rows.keySet()) {
                    for (MeasuredServer server : BenchmarkSetup.inTurn(servers, round)) {
                        takeTurn(row, server, round > 0);
                    }
                }
            }
        } finally {
            for (MeasuredServer server : servers) {
                server.close();
            }
        }
        rows.clear();
        return this;
    }

    void print() {
        if (!hasResults) {
            return;
        }
        printResults(section, results, products);
        costs.print(
                section
                        + ": microseconds of processor time a request, for the server / the"
                        + " client.",
                its ->
                        ResultTable.number(ResultTable.median(its, CpuCost::serverMicros))
                                + " / "
                                + ResultTable.number(
                                        ResultTable.median(its, CpuCost::clientMicros)));
    }

    /** The rates, with their ratio if a peer took part, and the waits. */
    static void printResults(
            String section,
            ResultTable<LoadGenerator.LoadResult> results,
            List<ServerProduct> products) {
        results.print(
                section + ": thousands of requests a second, as the median (lowest-highest).",
                its -> ResultTable.spread(its, result -> result.rate() / 1000),
                products.size() > 1 ? ResultTable.RATIO : "",
                RateComparison::ratio);
        ResultTable.printLatencies(section, results);
    }

    private void takeTurn(String row, MeasuredServer server, boolean counts)
            throws IOException, InterruptedException {
        long serverBefore = ProcessCounters.cpuNanos(server.pid());
        long clientBefore = ProcessCounters.childrensCpuNanos();
        LoadGenerator.LoadResult result = requireNonNull(rows.get(row)).run(setup, server);
        double clientMicros = (ProcessCounters.childrensCpuNanos() - clientBefore) / 1e3;
        server.settle();
        double serverMicros = (ProcessCounters.cpuNanos(server.pid()) - serverBefore) / 1e3;
        if (counts) {
            hasResults = true;
            results.add(row, server.product, result);
            costs.add(
                    row,
                    server.product,
                    new CpuCost(
                            serverMicros / result.requests(), clientMicros / result.requests()));
        }
    }

    private static String ratio(Map<ServerProduct, List<LoadGenerator.LoadResult>> row) {
        double best =
                row.keySet().stream()
                        .filter(product -> product != ServerProduct.OLIVINE)
                        .mapToDouble(
                                peer ->
                                        ResultTable.median(
                                                requireNonNull(row.get(peer)),
                                                LoadGenerator.LoadResult::rate))
                        .max()
                        .orElse(Double.NaN);
        return ResultTable.number(
                ResultTable.median(
                                requireNonNull(row.get(ServerProduct.OLIVINE)),
                                LoadGenerator.LoadResult::rate)
                        / best);
    }
}
