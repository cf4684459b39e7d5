package dev.olivine.benchmarks;

import dev.olivine.benchmarks.ReplicatedPair.FullSyncCost;
import dev.olivine.benchmarks.load.LoadGenerator;
import dev.olivine.benchmarks.load.LoadResult;
import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;
import dev.olivine.benchmarks.load.WorkloadFile;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Olivine to Olivine beside Valkey to Valkey: a full sync, and writes with a replica attached. */
final class ReplicationSection {
    private static final String FULL_SYNC = "Full sync of 4M strings";
    private static final String SET = "SET, 50 × 16";
    private static final String SET_AND_WAIT = "SET and WAIT 1";

    /** A turn of writes, and the processor time of each end until the replica had them all. */
    private record ReplicatedTurn(LoadResult load, double primarySeconds, double replicaSeconds) {}

    private final BenchmarkSetup setup;
    private final List<ServerProduct> products;
    private final ResultTable table;

    private ReplicationSection(BenchmarkSetup setup) {
        this.setup = setup;
        this.products = setup.olivineAnd(ServerProduct.VALKEY);
        this.table = new ResultTable("With one replica", products);
    }

    static void measure(BenchmarkSetup setup) throws IOException, InterruptedException {
        ReplicationSection section = new ReplicationSection(setup);
        for (boolean logged : List.of(false, true)) {
            if (setup.wants(name(FULL_SYNC, logged))) {
                section.measureFullSync(logged);
            }
        }
        for (boolean logged : List.of(false, true)) {
            if (setup.wants(name(SET, logged)) || setup.wants(name(SET_AND_WAIT, logged))) {
                section.measureWrites(logged);
            }
        }
        section.table.print();
    }

    private void measureFullSync(boolean logged) throws IOException, InterruptedException {
        Workload data = WorkloadFile.row("footprints.txt", "5M strings").with("keys 4000000");
        Samples<FullSyncCost> costs = new Samples<>();
        try (SideBySide primaries = primaries(logged)) {
            for (MeasuredServer primary : primaries.servers) {
                LoadGenerator.preload(primary.endpoint(false), data, 4, 250);
                primary.settle();
            }
            Thread.sleep(MemorySection.REST);
            for (int round = 0; round < setup.rounds; round++) {
                for (MeasuredServer primary : BenchmarkSetup.inTurn(primaries.servers, round)) {
                    try (ReplicatedPair pair = new ReplicatedPair(setup, primary, logged)) {
                        WarmUp.awaitCompiler(pair.replica);
                        costs.add(primary.product, pair.sync());
                    }
                }
            }
        }
        String name = name(FULL_SYNC, logged);
        table.add(name + ", seconds", costs.map(FullSyncCost::seconds), Target.ratioAtMost(0.67));
        // A later sync finds the heap grown already, so the median would flatter Olivine.
        Samples<Double> growth = new Samples<>();
        for (ServerProduct product : products) {
            growth.add(
                    product,
                    costs.of(product).stream()
                            .mapToDouble(cost -> 100 * cost.memoryGrowth())
                            .max()
                            .orElseThrow());
        }
        table.add(name + ", primary's RSS as percent more", growth, Target.figureAtMost(10));
    }

    private void measureWrites(boolean logged) throws IOException, InterruptedException {
        List<ReplicatedPair> pairs = new ArrayList<>();
        try (SideBySide primaries = primaries(logged)) {
            for (MeasuredServer primary : primaries.servers) {
                pairs.add(new ReplicatedPair(setup, primary, logged));
                pairs.getLast().sync();
            }
            Workload set = WorkloadFile.row("strings.txt", "SET");
            if (setup.wants(name(SET, logged))) {
                addSetRows(logged, takeTurns(pairs, new PreparedLoad(set, 50, 16)));
            }
            Workload waiting = set.with("keys 10000").with("run WAIT 1 0");
            for (int clients :
                    setup.wants(name(SET_AND_WAIT, logged)) ? List.of(1, 50) : List.<Integer>of()) {
                table.add(
                        "%s, %d × 2, thousand pairs a second"
                                .formatted(name(SET_AND_WAIT, logged), clients),
                        takeTurns(pairs, new PreparedLoad(waiting, clients, 2))
                                .map(turn -> turn.load().rate() / 2000),
                        Target.MORE);
            }
        } finally {
            for (ReplicatedPair pair : pairs) {
                pair.close();
            }
        }
    }

    private void addSetRows(boolean logged, Samples<ReplicatedTurn> turns) {
        table.add(
                name(SET, logged) + ", thousands per CPU second of the primary",
                turns.map(turn -> turn.load().requests() / turn.primarySeconds() / 1000),
                Target.ratioAtLeast(1));
        table.add(
                name(SET, logged) + ", thousands per CPU second of the replica",
                turns.map(turn -> turn.load().requests() / turn.replicaSeconds() / 1000),
                Target.MORE);
    }

    private Samples<ReplicatedTurn> takeTurns(List<ReplicatedPair> pairs, PreparedLoad load)
            throws IOException, InterruptedException {
        List<WorkloadRun> runs = new ArrayList<>();
        Samples<ReplicatedTurn> turns = new Samples<>();
        try {
            for (ReplicatedPair pair : pairs) {
                runs.add(new WorkloadRun(pair.primary));
                runs.getLast().prepare(load);
                warmUp(pair, runs.getLast());
            }
            for (int round = 0; round < setup.rounds; round++) {
                for (ReplicatedPair pair : BenchmarkSetup.inTurn(pairs, round)) {
                    turns.add(pair.primary.product, turn(pair, runs.get(pairs.indexOf(pair))));
                }
            }
        } finally {
            for (WorkloadRun run : runs) {
                run.close();
            }
        }
        return turns;
    }

    private void warmUp(ReplicatedPair pair, WorkloadRun run)
            throws IOException, InterruptedException {
        for (MeasuredServer end : List.of(pair.primary, pair.replica)) {
            WarmUp.run(
                    end,
                    setup.millis(3000),
                    () -> {
                        run.turn(setup.millis(150));
                        pair.catchUp();
                    });
        }
    }

    private ReplicatedTurn turn(ReplicatedPair pair, WorkloadRun run)
            throws IOException, InterruptedException {
        CpuSnapshot primary = pair.primary.cpu();
        CpuSnapshot replica = pair.replica.cpu();
        LoadResult load = run.turn(setup.millis(400)).load();
        pair.catchUp();
        ReplicatedTurn turn =
                new ReplicatedTurn(
                        load,
                        pair.primary.cpu().secondsSince(primary),
                        pair.replica.cpu().secondsSince(replica));
        WarmUp.awaitCompiler(pair.primary);
        WarmUp.awaitCompiler(pair.replica);
        return turn;
    }

    private SideBySide primaries(boolean logged) throws IOException, InterruptedException {
        return new SideBySide(
                setup, products, CpuPinning.SERVERS_CORE, ReplicatedPair.flags(logged));
    }

    private static String name(String row, boolean logged) {
        return logged ? row + ", with the log" : row;
    }
}
