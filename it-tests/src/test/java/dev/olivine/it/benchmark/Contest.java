package dev.olivine.it.benchmark;

import dev.olivine.it.benchmark.Rig.Place;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A section in which the servers run side by side, and take each row's load in turns. A first round
 * warms them up, and does not count.
 */
final class Contest {
    private record Cost(double serverMicros, double clientMicros) {}

    private final Rig rig;
    private final String section;
    private final List<Product> products;
    private final Place place;
    private final Table<Load.Result> results = new Table<>();
    private final Table<Cost> costs = new Table<>();
    private final Map<String, Load> rows = new LinkedHashMap<>();
    private boolean hasResults;

    Contest(Rig rig, String section) {
        this(rig, section, rig.products(), Place.SERVERS_CORE);
    }

    Contest(Rig rig, String section, List<Product> products, Place place) {
        this.rig = rig;
        this.section = section;
        this.products = products;
        this.place = place;
    }

    Contest row(String name, String arguments) {
        return row(name, Load.of(arguments));
    }

    Contest row(String name, Load load) {
        if (rig.wants(section, name)) {
            rows.put(name, load);
        }
        return this;
    }

    /** Runs the rows since the last call, on new servers that hold so many strings. */
    Contest run(List<String> flags, int keys, int valueBytes)
            throws IOException, InterruptedException {
        List<Instance> servers = new ArrayList<>();
        try {
            for (Product product : rows.isEmpty() ? List.<Product>of() : products) {
                servers.add(new Instance(rig, product, place, flags));
                if (keys > 0) {
                    Load.forEachKey(keys, "-t set -d " + valueBytes).run(rig, servers.getLast());
                    servers.getLast().settle();
                }
            }
            for (int round = 0; round <= rig.rounds && !rows.isEmpty(); round++) {
                System.err.printf("%s: round %d of %d%n", section, round, rig.rounds);
                for (String row : rows.keySet()) {
                    for (Instance server : Rig.inTurn(servers, round)) {
                        takeTurn(row, server, round > 0);
                    }
                }
            }
        } finally {
            for (Instance server : servers) {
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
                        Table.number(Table.median(its, Cost::serverMicros))
                                + " / "
                                + Table.number(Table.median(its, Cost::clientMicros)));
    }

    /** The rates, with their ratio if a peer took part, and the waits. */
    static void printResults(String section, Table<Load.Result> results, List<Product> products) {
        results.print(
                section + ": thousands of requests a second, as the median (lowest-highest).",
                its -> Table.spread(its, result -> result.rate() / 1000),
                products.size() > 1 ? Table.RATIO : "",
                Contest::ratio);
        Table.printLatencies(section, results);
    }

    private void takeTurn(String row, Instance server, boolean counts)
            throws IOException, InterruptedException {
        long serverBefore = Proc.cpuNanos(server.pid());
        long clientBefore = Proc.childrensCpuNanos();
        Load.Result result = rows.get(row).run(rig, server);
        double clientMicros = (Proc.childrensCpuNanos() - clientBefore) / 1e3;
        server.settle();
        double serverMicros = (Proc.cpuNanos(server.pid()) - serverBefore) / 1e3;
        if (counts) {
            hasResults = true;
            results.add(row, server.product, result);
            costs.add(
                    row,
                    server.product,
                    new Cost(serverMicros / result.requests(), clientMicros / result.requests()));
        }
    }

    private static String ratio(Map<Product, List<Load.Result>> row) {
        double best =
                row.keySet().stream()
                        .filter(product -> product != Product.OLIVINE)
                        .mapToDouble(peer -> Table.median(row.get(peer), Load.Result::rate))
                        .max()
                        .orElse(Double.NaN);
        return Table.number(Table.median(row.get(Product.OLIVINE), Load.Result::rate) / best);
    }
}
