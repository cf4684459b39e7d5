package dev.olivine.server.commands.info;

import static dev.olivine.server.dispatch.api.Command.Scope.EVERY_SHARD;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.LOADING;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.MERGED_SPECIALLY;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_SHARDS;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.server.session.Reply;

import java.util.StringJoiner;
import java.util.stream.IntStream;

/** The subcommands of MEMORY that are about the whole server. */
public final class MemoryReportCommands {
    private static final double NEARLY_FULL = 0.9;

    private final Engine engine;
    private final ClientMemoryPool buffers;
    private final ServerStatistics statistics;

    public MemoryReportCommands(
            Engine engine, ClientMemoryPool buffers, ServerStatistics statistics) {
        this.engine = engine;
        this.buffers = buffers;
        this.statistics = statistics;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                report("memory|stats")
                        .locks(EVERY_SHARD)
                        .summary("Returns what the data, the clients and the heap take.")
                        .differs(
                                "`total.allocated` is INFO's `used_memory`. Figures of the Java"
                                        + " heap replace those of the allocator.")
                        .runsWithServer(this::stats),
                report("memory|doctor")
                        .summary("Says what is short of memory, if anything.")
                        .runs(this::doctor),
                report("memory|malloc-stats")
                        .flags(LOADING)
                        .summary("Describes the Java heap.")
                        .runs(MemoryReportCommands::heap),
                control("memory|purge")
                        .arity(2)
                        .flags(LOADING)
                        .tips(TO_ALL_SHARDS, ALL_SUCCEED)
                        .summary("Returns OK.")
                        .differs(
                                "It does nothing, as in a Valkey without jemalloc: a full"
                                        + " collection would pause every client.")
                        .runs(call -> call.reply().ok()));
    }

    private static CommandBuilder report(String usage) {
        return control(usage).arity(2).tips(NONDETERMINISTIC, TO_ALL_SHARDS, MERGED_SPECIALLY);
    }

    private void stats(ServerCall call) {
        long used = engine.keyspace().usedBytes();
        long peak = statistics.peakMemory();
        long keys =
                IntStream.range(0, engine.keyspace().databases())
                        .mapToLong(index -> call.db(index).size())
                        .sum();
        long overhead = call.keyspace().whole().overheadBytes();
        Runtime runtime = Runtime.getRuntime();
        Reply reply = call.reply();
        reply.map(15);
        reply.field("peak.allocated", peak);
        reply.field("total.allocated", used);
        reply.field("startup.allocated", engine.keyspace().emptyBytes());
        reply.field("clients.normal", buffers.usedBytes());
        reply.field("aof.buffer", engine.log().queuedBytes());
        reply.field("overhead.total", overhead);
        reply.field("keys.count", keys);
        reply.field("keys.bytes-per-key", keys == 0 ? 0 : used / keys);
        reply.field("dataset.bytes", used - overhead);
        reply.bulk("peak.percentage");
        reply.score(peak == 0 ? 100 : 100.0 * used / peak);
        reply.field("allocator-fragmentation.bytes", engine.keyspace().fragmentedBytes());
        reply.field("snapshot.retained", engine.keyspace().retainedBytes());
        reply.field("heap.used", runtime.totalMemory() - runtime.freeMemory());
        reply.field("heap.committed", runtime.totalMemory());
        reply.field("heap.max", runtime.maxMemory());
    }

    private void doctor(Call call) {
        long used = engine.keyspace().usedBytes();
        long limit = engine.limit().bytes();
        StringJoiner findings =
                new StringJoiner("\n", "", "\n").setEmptyValue("Nothing is short of memory.\n");
        if (used >= NEARLY_FULL * limit) {
            findings.add(
                    "The data takes %d of %d bytes. At that limit, maxmemory-policy and"
                                    .formatted(used, limit)
                            + " values-on-disk decide whether writes are refused. redis-cli"
                            + " --memkeys finds the largest keys.");
        }
        if (buffers.usedBytes() > buffers.capacity() / 2) {
            findings.add(
                    "Clients' buffers take %d of %d bytes. Look for a large tot-mem in CLIENT LIST."
                            .formatted(buffers.usedBytes(), buffers.capacity()));
        }
        call.reply().verbatim(findings.toString());
    }

    private static void heap(Call call) {
        Runtime runtime = Runtime.getRuntime();
        call.reply()
                .verbatim(
                        "Java heap, garbage included: %d bytes used, %d committed, %d at most\n"
                                .formatted(
                                        runtime.totalMemory() - runtime.freeMemory(),
                                        runtime.totalMemory(),
                                        runtime.maxMemory()));
    }
}
