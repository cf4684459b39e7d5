package dev.olivine.server.commands.info;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.memory.ClientMemoryPool;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;
import dev.olivine.storage.keyspace.ValueTiering;

import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * Writes INFO's Memory section. Redis's figures nest, and so do these: the data, then the slabs
 * that hold it, then all that the JVM has allocated, and then the whole process.
 */
public record MemoryInfo(
        Settings settings,
        Engine engine,
        ClientMemoryPool buffers,
        ServerStatistics statistics,
        ProcessUsage process,
        Supplier<ScriptingUsage> scripting,
        LongSupplier backlogBytes)
        implements InfoSection.Writer {
    @Override
    public void write(InfoSection section, LockedKeyspace locked) {
        addData(section, locked);
        addFragmentation(section);
        addBuffers(section);
        addScripts(section);
    }

    private void addData(InfoSection section, LockedKeyspace locked) {
        Keyspace keyspace = engine.keyspace();
        long used = keyspace.usedBytes();
        long peak = statistics.peakMemory();
        long overhead = locked.whole().overheadBytes();
        ValueTiering.ColdTotals cold = locked.tiering().cold();
        section.size("used_memory", used)
                .size("used_memory_peak", peak)
                .percentage("used_memory_peak_perc", used, peak)
                .field("used_memory_overhead", overhead)
                .field("used_memory_startup", keyspace.emptyBytes())
                .field("used_memory_dataset", used - overhead)
                .percentage(
                        "used_memory_dataset_perc", used - overhead, used - keyspace.emptyBytes())
                .size("maxmemory", engine.limit().bytes())
                .field("maxmemory_policy", settings.show(SettingCatalog.MAXMEMORY_POLICY))
                .flag("key_index", keyspace.isIndexed())
                .field("cold_values", cold.values())
                .size("cold_values_size", cold.bytes());
        // All of used_memory counts against the limit, a table grows by one segment at a time, and
        // the garbage collector frees what is deleted.
        section.zeros(
                "mem_not_counted_for_evict",
                "mem_overhead_db_hashtable_rehashing",
                "lazyfree_pending_objects",
                "lazyfreed_objects");
    }

    private void addFragmentation(InfoSection section) {
        long used = engine.keyspace().usedBytes();
        long active = used + engine.keyspace().fragmentedBytes();
        section.field("mem_allocator", "jvm")
                .field("allocator_allocated", used)
                .field("allocator_active", active)
                .field("allocator_muzzy", 0)
                .excess("allocator_frag", active, used)
                .flag("active_defrag_running", statistics.defragmenting().isOn());
        ProcessUsage.UsageReading reading = process.reading();
        if (reading.residentBytes() >= 0) {
            section.size("used_memory_rss", reading.residentBytes())
                    .excess("mem_fragmentation", reading.residentBytes(), used);
        }
        if (reading.anonymousBytes() >= 0) {
            section.field("allocator_resident", reading.anonymousBytes())
                    .excess("allocator_rss", reading.anonymousBytes(), active)
                    .excess("rss_overhead", reading.residentBytes(), reading.anonymousBytes());
        }
        if (reading.systemBytes() >= 0) {
            section.size("total_system_memory", reading.systemBytes());
        }
    }

    private void addBuffers(InfoSection section) {
        long backlog = backlogBytes.getAsLong();
        // Replicas all read the one backlog, and have no output of their own waiting.
        section.field("mem_replication_backlog", backlog)
                .field("mem_total_replication_buffers", backlog)
                .field("mem_clients_slaves", 0)
                .field("mem_clients_normal", Math.max(buffers.usedBytes() - backlog, 0))
                .field("mem_clients_waiting", buffers.waiting())
                .field("mem_aof_buffer", engine.log().queuedBytes());
        if (!engine.keyspace().isPartitioned()) {
            section.field("mem_cluster_links", 0);
        }
    }

    private void addScripts(InfoSection section) {
        ScriptingUsage lua = scripting.get();
        section.size("used_memory_lua", lua.evalBytes())
                .field("used_memory_vm_eval", lua.evalBytes())
                .field("used_memory_scripts_eval", lua.scriptBytes())
                .field("number_of_cached_scripts", lua.scripts())
                .field("number_of_functions", lua.functions())
                .field("number_of_libraries", lua.libraries())
                .field("used_memory_vm_functions", lua.functionBytes())
                .size("used_memory_vm_total", lua.evalBytes() + lua.functionBytes())
                .field("used_memory_functions", lua.libraryBytes())
                .size("used_memory_scripts", lua.scriptBytes() + lua.libraryBytes());
    }
}
