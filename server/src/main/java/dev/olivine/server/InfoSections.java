package dev.olivine.server;

import static dev.olivine.server.commands.info.InfoPart.onRequest;
import static dev.olivine.server.commands.info.InfoPart.usual;

import dev.olivine.server.commands.info.ClientsInfo;
import dev.olivine.server.commands.info.CommandStatsSections;
import dev.olivine.server.commands.info.InfoPart;
import dev.olivine.server.commands.info.InfoSection;
import dev.olivine.server.commands.info.KeyspaceInfo;
import dev.olivine.server.commands.info.MemoryInfo;
import dev.olivine.server.commands.info.ProcessUsage;
import dev.olivine.server.commands.info.ServerInfo;
import dev.olivine.server.commands.info.SnapshotFields;
import dev.olivine.server.commands.info.StatsInfo;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.session.ServerCounters;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.HexFormat;
import java.util.List;

/** Lists the sections of INFO, in the order of the reply. */
final class InfoSections {
    private static final int RUN_ID_BYTES = 20;

    private InfoSections() {}

    static List<InfoPart> of(ServerAssembly parts) {
        Keyspace keyspace = parts.engine.keyspace();
        ProcessUsage process = new ProcessUsage();
        CommandStatsSections commands = new CommandStatsSections(parts.table, parts.settings);
        ServerCounters counters = parts.frontend.counters();
        return List.of(
                usual(
                        "Server",
                        new ServerInfo(
                                runId(parts.environment),
                                parts.port,
                                parts.environment.clock(),
                                parts.settings)),
                usual(
                        "Clients",
                        new ClientsInfo(
                                parts.settings,
                                parts.engine,
                                parts.clients,
                                parts.blockedClients,
                                parts.channels,
                                parts.tracking,
                                counters)),
                usual(
                        "Memory",
                        new MemoryInfo(
                                parts.settings,
                                parts.engine,
                                parts.buffers,
                                parts.statistics,
                                process,
                                parts.scripting::usage,
                                () ->
                                        parts.persistence.replication().stream()
                                                .status()
                                                .heapBytes())),
                usual(
                        "Persistence",
                        new SnapshotFields(keyspace).after(parts.mode.persistenceInfo(parts))),
                usual(
                        "Stats",
                        new StatsInfo(
                                parts.statistics,
                                counters,
                                parts.table,
                                parts.channels,
                                parts.tracking)),
                usual(
                        "Replication",
                        (section, _) -> parts.mode.replicationInfo(parts).forEach(section::field)),
                usual("CPU", (section, _) -> process.addCpu(section)),
                usual("Hotkeys", (section, _) -> parts.hotKeys.addInfo(section)),
                usual("Modules", (section, _) -> addModules(section, parts.table)),
                onRequest("Commandstats", (section, _) -> commands.addCounts(section)),
                usual(
                        "Errorstats",
                        (section, _) -> CommandStatsSections.addErrors(section, counters.errors())),
                onRequest("Latencystats", (section, _) -> commands.addPercentiles(section)),
                usual(
                        "Cluster",
                        (section, _) -> section.flag("cluster_enabled", keyspace.isPartitioned())),
                usual("Keyspace", new KeyspaceInfo(keyspace)));
    }

    private static void addModules(InfoSection section, CommandTable table) {
        for (CommandFamily.RedisModule module : table.modules()) {
            section.field(
                    "module",
                    "name=%s,ver=%d,api=1,filters=0,usedby=[],using=[],options=[]"
                            .formatted(module.name(), module.version()));
        }
    }

    private static String runId(Environment environment) {
        byte[] runId = new byte[RUN_ID_BYTES];
        environment.random().nextBytes(runId);
        return HexFormat.of().formatHex(runId);
    }
}
