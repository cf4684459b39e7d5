package dev.olivine.benchmarks;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three nodes of a cluster beside a Valkey primary and two replicas. All six sync every write, and
 * Valkey's client also sends WAIT 1 with each batch. Nothing is pinned.
 */
final class ReplicationSection implements AutoCloseable {
    private static final String SECTION = "cluster";
    private static final int NODES = 3;
    private static final int RAFT_OFFSET = 10_000;
    private static final int CLIENTS = 48;
    private static final String COLD = ", the first 10 s";

    /** Three JVMs compile on the cores that they serve on. */
    private static final Duration WARM_UP = Duration.ofSeconds(60);

    private static final Duration TURN = Duration.ofSeconds(10);

    private final List<MeasuredServer> servers = new ArrayList<>();
    private final List<BatchWriter.WriteTarget> targets = new ArrayList<>();

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable<LoadGenerator.LoadResult> results = new ResultTable<>();
        ResultTable<Double> costs = new ResultTable<>();
        boolean any = false;
        for (int groups : List.of(NODES, 1)) {
            String row = "SET, pipeline 16, " + groups + (groups == 1 ? " group" : " groups");
            if (setup.wants(SECTION, row)) {
                any = true;
                compare(setup, row, groups, results, costs);
            }
        }
        if (any) {
            RateComparison.printResults(SECTION, results, setup.olivineAnd(ServerProduct.VALKEY));
            costs.print(
                    SECTION
                            + ": microseconds of processor time a request, for the three servers"
                            + " together.",
                    its -> ResultTable.spread(its, micros -> micros));
        }
    }

    private static void compare(
            BenchmarkSetup setup,
            String row,
            int groups,
            ResultTable<LoadGenerator.LoadResult> results,
            ResultTable<Double> costs)
            throws IOException, InterruptedException {
        try (ReplicationSection olivine = new ReplicationSection();
                ReplicationSection valkey = new ReplicationSection()) {
            List<ServerProduct> products = setup.olivineAnd(ServerProduct.VALKEY);
            olivine.startCluster(setup, groups);
            results.add(row + COLD, ServerProduct.OLIVINE, olivine.warmUp(WARM_UP));
            if (products.contains(ServerProduct.VALKEY)) {
                valkey.startReplicas(setup);
                results.add(row + COLD, ServerProduct.VALKEY, valkey.warmUp(TURN));
            }
            for (int round = 1; round <= setup.rounds; round++) {
                System.err.printf("%s: round %d of %d%n", SECTION, round, setup.rounds);
                for (ServerProduct product : BenchmarkSetup.inTurn(products, round)) {
                    ReplicationSection side = product == ServerProduct.OLIVINE ? olivine : valkey;
                    long before = side.cpuNanos();
                    LoadGenerator.LoadResult result = BatchWriter.run(side.targets, CLIENTS, TURN);
                    side.settle();
                    results.add(row, product, result);
                    costs.add(row, product, (side.cpuNanos() - before) / 1e3 / result.requests());
                }
            }
        }
    }

    @Override
    public void close() throws IOException {
        for (MeasuredServer server : servers) {
            server.close();
        }
    }

    /** Returns the result of a first turn, which the rest of the warm-up follows. */
    private LoadGenerator.LoadResult warmUp(Duration rest)
            throws IOException, InterruptedException {
        LoadGenerator.LoadResult first = BatchWriter.run(targets, CLIENTS, TURN);
        var _ = BatchWriter.run(targets, CLIENTS, rest);
        settle();
        return first;
    }

    private void settle() throws IOException, InterruptedException {
        for (MeasuredServer server : servers) {
            server.settle();
        }
    }

    private void startCluster(BenchmarkSetup setup, int groups)
            throws IOException, InterruptedException {
        List<Integer> ports = freePorts();
        String list = ports.stream().map(port -> "127.0.0.1:" + port).collect(joining(","));
        for (int port : ports) {
            servers.add(
                    new MeasuredServer(
                            setup,
                            ServerProduct.OLIVINE,
                            BenchmarkSetup.CpuPinning.ANYWHERE,
                            List.of(
                                    "--cluster-enabled",
                                    "yes",
                                    "--cluster-nodes",
                                    list,
                                    "--cluster-groups",
                                    "" + groups),
                            port));
        }
        await("CLUSTER INFO", "cluster_state:ok", "cluster_leaders_misplaced:0");
        for (MeasuredServer leader : servers.subList(0, groups)) {
            for (int tag = 0; targets.size() <= servers.indexOf(leader); tag++) {
                if (Integer.parseInt(leader.ask("CLUSTER KEYSLOT " + tag)) * groups / 16_384
                        == targets.size()) {
                    targets.add(new BatchWriter.WriteTarget(leader, "{" + tag + "}", false));
                }
            }
        }
    }

    private void startReplicas(BenchmarkSetup setup) throws IOException, InterruptedException {
        List<String> flags = new ArrayList<>(MeasuredServer.ALWAYS);
        flags.addAll(List.of("--repl-diskless-sync-delay", "0"));
        servers.add(
                new MeasuredServer(
                        setup, ServerProduct.VALKEY, BenchmarkSetup.CpuPinning.ANYWHERE, flags));
        flags.addAll(List.of("--replicaof", "127.0.0.1", "" + servers.getFirst().port));
        while (servers.size() < NODES) {
            servers.add(
                    new MeasuredServer(
                            setup,
                            ServerProduct.VALKEY,
                            BenchmarkSetup.CpuPinning.ANYWHERE,
                            flags));
        }
        await("INFO replication", "slave0:[^\n]*state=online", "slave1:[^\n]*state=online");
        targets.add(new BatchWriter.WriteTarget(servers.getFirst(), "{0}", true));
    }

    private void await(String command, String... patterns)
            throws IOException, InterruptedException {
        for (int tries = 0; tries < 600; tries++) {
            String reply = servers.getFirst().ask(command);
            if (Stream.of(patterns)
                    .allMatch(pattern -> Pattern.compile(pattern).matcher(reply).find())) {
                return;
            }
            Thread.sleep(100);
        }
        throw new IOException("the servers have not found each other in a minute");
    }

    private long cpuNanos() throws IOException {
        long sum = 0;
        for (MeasuredServer server : servers) {
            sum += ProcessCounters.cpuNanos(server.pid());
        }
        return sum;
    }

    /** In order, and below those that the system hands out. */
    private static List<Integer> freePorts() {
        return IntStream.range(11_000, 12_000)
                .filter(port -> isFree(port) && isFree(port + RAFT_OFFSET))
                .limit(NODES)
                .boxed()
                .toList();
    }

    private static boolean isFree(int port) {
        try {
            return MeasuredServer.bind(port) == port;
        } catch (IOException taken) {
            return false;
        }
    }
}
