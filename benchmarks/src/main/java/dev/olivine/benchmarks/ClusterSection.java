package dev.olivine.benchmarks;

import static java.util.stream.Collectors.joining;

import dev.olivine.benchmarks.load.LoadGenerator;
import dev.olivine.benchmarks.load.LoadResult;
import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three nodes of a cluster beside a Valkey primary and two replicas. All six sync every write, and
 * Valkey's client also sends WAIT 1 with each batch. Nothing is pinned.
 */
final class ClusterSection implements AutoCloseable {
    private static final int NODES = 3;
    private static final int RAFT_OFFSET = 10_000;
    private static final int CLIENTS = 48;
    private static final int DEPTH = 16;
    private static final int KEYS = 1_000_000;

    /** Three JVMs compile on the cores that they serve on. */
    private static final Duration WARM_UP = Duration.ofSeconds(60);

    private static final Duration TURN = Duration.ofSeconds(10);

    private final List<MeasuredServer> servers = new ArrayList<>();
    private final LoadGenerator generator = new LoadGenerator();

    /** The share of the generator's requests that are SETs, and not WAITs. */
    private double shareOfWrites = 1;

    private ClusterSection() throws IOException {}

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ResultTable table =
                new ResultTable("Replicated SET, 48 × 16", setup.olivineAnd(ServerProduct.VALKEY));
        setup.cores.moveGenerator(CpuPinning.ANYWHERE);
        for (int groups : List.of(NODES, 1)) {
            String row = groups + (groups == 1 ? " group" : " groups");
            if (setup.wants(row)) {
                compare(setup, row, groups, table);
            }
        }
        setup.cores.moveGenerator(CpuPinning.CLIENTS_CORE);
        table.print();
    }

    private static void compare(BenchmarkSetup setup, String row, int groups, ResultTable table)
            throws IOException, InterruptedException {
        Samples<Turn> cold = new Samples<>();
        Samples<Turn> warm = new Samples<>();
        try (ClusterSection olivine = new ClusterSection();
                ClusterSection valkey = new ClusterSection()) {
            List<ServerProduct> products = setup.olivineAnd(ServerProduct.VALKEY);
            olivine.startCluster(setup, groups);
            cold.add(ServerProduct.OLIVINE, olivine.turn(TURN));
            olivine.turn(WARM_UP);
            if (products.contains(ServerProduct.VALKEY)) {
                valkey.startReplicas(setup);
                cold.add(ServerProduct.VALKEY, valkey.turn(TURN));
                valkey.turn(TURN);
            }
            for (int round = 0; round < setup.rounds; round++) {
                for (ServerProduct product : BenchmarkSetup.inTurn(products, round)) {
                    warm.add(
                            product,
                            (product == ServerProduct.OLIVINE ? olivine : valkey).turn(TURN));
                }
            }
        }
        table.add(row + ", thousands a second", warm.map(turn -> turn.rate() / 1000), Target.MORE);
        table.add(
                row + ", thousands in each of the first 10 s",
                cold.map(turn -> turn.rate() / 1000),
                Target.MORE);
        table.add(
                row + ", thousands per CPU second",
                warm.map(turn -> turn.perCpuSecond() / 1000),
                Target.MORE);
        table.add(row + ", p99 in ms", warm.map(turn -> turn.load().p99()), Target.LESS);
    }

    @Override
    public void close() throws IOException {
        generator.close();
        for (MeasuredServer server : servers) {
            server.close();
        }
    }

    private Turn turn(Duration time) throws IOException, InterruptedException {
        double before = cpuSeconds();
        LoadResult all = generator.run(time);
        for (MeasuredServer server : servers) {
            server.settle();
        }
        long writes = Math.round(all.requests() * shareOfWrites);
        return new Turn(
                new LoadResult(writes, all.seconds(), all.p50(), all.p99(), all.p999(), all.max()),
                cpuSeconds() - before);
    }

    /** Connects one of so many shares of the clients, whose keys all have one hash tag. */
    private void connect(MeasuredServer server, int tag, int shares, List<String> endOfBatch)
            throws IOException {
        List<String> lines = new ArrayList<>(List.of("keys " + KEYS / shares));
        lines.addAll(Collections.nCopies(DEPTH, "run SET {" + tag + "}<any 7> <text 64>"));
        lines.addAll(endOfBatch);
        shareOfWrites = (double) DEPTH / (DEPTH + endOfBatch.size());
        generator.connect(
                server.endpoint(false),
                new PreparedLoad(new Workload("SET", lines), CLIENTS / shares, DEPTH));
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
                            CpuPinning.ANYWHERE,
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
        for (int group = 0; group < groups; group++) {
            MeasuredServer leader = servers.get(group);
            int tag = 0;
            while (Integer.parseInt(leader.ask("CLUSTER KEYSLOT " + tag)) * groups / 16_384
                    != group) {
                tag++;
            }
            connect(leader, tag, groups, List.of());
        }
    }

    private void startReplicas(BenchmarkSetup setup) throws IOException, InterruptedException {
        List<String> flags = new ArrayList<>(MeasuredServer.ALWAYS);
        flags.addAll(List.of("--repl-diskless-sync-delay", "0"));
        servers.add(new MeasuredServer(setup, ServerProduct.VALKEY, CpuPinning.ANYWHERE, flags));
        flags.addAll(List.of("--replicaof", "127.0.0.1", "" + servers.getFirst().port));
        while (servers.size() < NODES) {
            servers.add(
                    new MeasuredServer(setup, ServerProduct.VALKEY, CpuPinning.ANYWHERE, flags));
        }
        await("INFO replication", "slave0:[^\n]*state=online", "slave1:[^\n]*state=online");
        connect(servers.getFirst(), 0, 1, List.of("run WAIT 1 0"));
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

    private double cpuSeconds() throws IOException {
        double sum = 0;
        for (MeasuredServer server : servers) {
            sum += ProcessCounters.cpuSeconds(server.pid());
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
