package dev.olivine.cluster.node;

import dev.olivine.cluster.bus.ChangeSignal;
import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.plan.Planner;
import dev.olivine.persistence.disk.SystemDisk;
import dev.olivine.server.Environment;
import dev.olivine.server.config.ClusterSettings;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.Endpoint;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Three nodes and their plan, for tests that run none of them. Node N should lead group N. */
public final class SampleCluster {
    public static final List<ClusterMember> NODES =
            IntStream.range(0, 3)
                    .mapToObj(
                            n -> new ClusterMember("node" + n, new Endpoint("127.0.0.1", 7000 + n)))
                    .toList();
    public static final ClusterPlan PLAN = Planner.found("sample", NODES, 3);

    private SampleCluster() {}

    /** Returns the first node's view of the plan. Nothing writes to the directory afterwards. */
    public static LatestPlan planOfFirstNode(Path directory) throws Exception {
        Settings settings =
                CommandLine.parse(
                        List.of(
                                "--dir",
                                directory.toString(),
                                "--cluster-enabled",
                                "yes",
                                "--cluster-nodes",
                                ClusterSettings.text(PLAN.addresses())));
        var files = new NodeFiles(new SystemDisk(), directory);
        Files.createDirectories(files.root());
        files.write(new NodeFiles.NodeIdentity(NODES.getFirst(), new TreeSet<>()));
        Files.write(files.planFile(), PlanText.write(PLAN));
        try (var locked =
                new LockedNodeDirectory(
                        settings, Environment.system(), NODES.getFirst().address())) {
            return new LatestPlan(locked, settings, new ChangeSignal());
        }
    }
}
