package dev.olivine.benchmarks;

import dev.olivine.benchmarks.load.LoadGenerator;
import dev.olivine.benchmarks.load.LoadResult;
import dev.olivine.benchmarks.load.PreparedLoad;
import dev.olivine.benchmarks.load.Workload;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** One workload on one server, which it empties first and leaves with its old settings. */
final class WorkloadRun implements AutoCloseable {
    private static final int WARM_UP_BURSTS = 50;

    private final MeasuredServer server;
    private final LoadGenerator generator = new LoadGenerator();
    private final Map<String, String> oldSettings = new LinkedHashMap<>();

    WorkloadRun(MeasuredServer server) throws IOException {
        this.server = server;
    }

    void prepare(PreparedLoad load) throws IOException, InterruptedException {
        Workload workload = load.workload();
        server.ask("FLUSHALL");
        for (Map.Entry<String, String> setting : workload.settings().entrySet()) {
            oldSettings.put(setting.getKey(), server.ask("CONFIG GET " + setting.getKey()));
            server.ask("CONFIG SET " + setting.getKey() + " " + setting.getValue());
        }
        server.awaitRewrite();
        LoadGenerator.preload(server.endpoint(false), workload);
        generator.connect(server.endpoint(workload.usesTls()), load);
    }

    void warmUp(Duration limit) throws IOException, InterruptedException {
        WarmUp.run(server, limit, () -> generator.run(limit.dividedBy(WARM_UP_BURSTS)));
    }

    Turn turn(Duration time) throws IOException {
        CpuSnapshot before = server.cpu();
        LoadResult result = generator.run(time);
        return new Turn(result, server.cpu().secondsSince(before));
    }

    @Override
    public void close() throws IOException {
        generator.close();
        for (Map.Entry<String, String> setting : oldSettings.entrySet()) {
            server.ask("CONFIG SET " + setting.getKey() + " " + setting.getValue());
        }
    }
}
