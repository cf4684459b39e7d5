package dev.olivine.server;

import dev.olivine.server.commands.bitmaps.BitCommands;
import dev.olivine.server.commands.bitmaps.BitfieldCommands;
import dev.olivine.server.commands.bitmaps.BitopCommand;
import dev.olivine.server.commands.geo.GeoCommands;
import dev.olivine.server.commands.geo.GeoSearchCommands;
import dev.olivine.server.commands.hashes.FieldAccessCommands;
import dev.olivine.server.commands.hashes.FieldExpiryCommands;
import dev.olivine.server.commands.hashes.HashCommands;
import dev.olivine.server.commands.hyperloglog.HyperLogLogCommands;
import dev.olivine.server.commands.hyperloglog.HyperLogLogDebugCommands;
import dev.olivine.server.commands.keys.DatabaseCommands;
import dev.olivine.server.commands.keys.ExpiryCommands;
import dev.olivine.server.commands.keys.KeyCommands;
import dev.olivine.server.commands.keys.MemoryUsageCommands;
import dev.olivine.server.commands.keys.ObjectCommands;
import dev.olivine.server.commands.keys.OrderedKeyCommands;
import dev.olivine.server.commands.keys.ScanCommands;
import dev.olivine.server.commands.lists.ListCommands;
import dev.olivine.server.commands.lists.ListPopCommands;
import dev.olivine.server.commands.sets.SetAlgebraCommands;
import dev.olivine.server.commands.sets.SetMemberCommands;
import dev.olivine.server.commands.sort.SortCommands;
import dev.olivine.server.commands.sortedsets.ZsetAlgebraCommands;
import dev.olivine.server.commands.sortedsets.ZsetMemberCommands;
import dev.olivine.server.commands.sortedsets.ZsetPopCommands;
import dev.olivine.server.commands.sortedsets.ZsetRangeCommands;
import dev.olivine.server.commands.streams.ClaimCommands;
import dev.olivine.server.commands.streams.ConsumerGroupCommands;
import dev.olivine.server.commands.streams.EntryDeletionCommands;
import dev.olivine.server.commands.streams.IdempotencyCommands;
import dev.olivine.server.commands.streams.PendingCommands;
import dev.olivine.server.commands.streams.ReleaseCommand;
import dev.olivine.server.commands.streams.StreamAddCommand;
import dev.olivine.server.commands.streams.StreamEntryCommands;
import dev.olivine.server.commands.streams.StreamInfoCommands;
import dev.olivine.server.commands.streams.StreamReadCommands;
import dev.olivine.server.commands.strings.BoundedIncrementCommand;
import dev.olivine.server.commands.strings.CounterCommands;
import dev.olivine.server.commands.strings.LcsCommand;
import dev.olivine.server.commands.strings.StringReadCommands;
import dev.olivine.server.commands.strings.StringWriteCommands;
import dev.olivine.server.commands.strings.SubstringCommands;
import dev.olivine.server.commands.transfer.DumpCommands;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.TypeExtension;
import dev.olivine.server.engine.SlowTaskExecutor;
import dev.olivine.server.replication.ReplayOnlyCommands;
import dev.olivine.server.scripting.LibraryCommands;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.stream.IdempotencyLimits;

import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * The families that work on data, which both clients and replay run. Those of extensions join here.
 */
final class DataCommands {
    private DataCommands() {}

    /**
     * Returns those that a log, a primary or a cluster's leader may hold. What was accepted once is
     * not judged again.
     */
    static CommandTable forReplay(
            Keyspace keyspace,
            SlowTaskExecutor slowTasks,
            LongSupplier maxSparseBytes,
            Supplier<IdempotencyLimits> idempotencyDefaults,
            Runnable afterFlushAll) {
        CommandTable table =
                table(
                        slowTasks,
                        () -> Long.MAX_VALUE,
                        maxSparseBytes,
                        idempotencyDefaults,
                        afterFlushAll,
                        () -> {},
                        keyspace.moduleTypes());
        table.add(LibraryCommands.forReplay(keyspace));
        table.add(ReplayOnlyCommands.family());
        return table;
    }

    static CommandTable table(
            SlowTaskExecutor slowTasks,
            LongSupplier maxStringBytes,
            LongSupplier maxSparseBytes,
            Supplier<IdempotencyLimits> idempotencyDefaults,
            Runnable afterFlushAll,
            Runnable countPayloadCheck,
            ModuleTypes moduleTypes) {
        CommandTable table = new CommandTable();
        table.add(StringReadCommands.family());
        table.add(StringWriteCommands.family());
        table.add(CounterCommands.family());
        table.add(BoundedIncrementCommand.family());
        table.add(new SubstringCommands(maxStringBytes).family());
        table.add(new LcsCommand(maxStringBytes).family());
        table.add(new BitCommands(maxStringBytes).family());
        table.add(new BitfieldCommands(maxStringBytes).family());
        table.add(new BitopCommand().family());
        table.add(HashCommands.family());
        table.add(FieldExpiryCommands.family());
        table.add(FieldAccessCommands.family());
        table.add(ListCommands.family());
        table.add(ListPopCommands.family());
        table.add(SetMemberCommands.family());
        table.add(SetAlgebraCommands.family());
        table.add(ZsetMemberCommands.family());
        table.add(ZsetRangeCommands.family());
        table.add(ZsetPopCommands.family());
        table.add(ZsetAlgebraCommands.family());
        table.add(GeoCommands.family());
        table.add(GeoSearchCommands.family());
        table.add(new HyperLogLogCommands(maxSparseBytes).family());
        table.add(HyperLogLogDebugCommands.family());
        IdempotencyCommands idempotency = new IdempotencyCommands(idempotencyDefaults);
        table.add(new StreamAddCommand(idempotency).family());
        table.add(idempotency.family());
        table.add(StreamEntryCommands.family());
        table.add(EntryDeletionCommands.family());
        table.add(StreamReadCommands.family());
        table.add(ConsumerGroupCommands.family(table));
        table.add(PendingCommands.family());
        table.add(ClaimCommands.family());
        table.add(ReleaseCommand.family());
        table.add(StreamInfoCommands.family(table));
        table.add(KeyCommands.family());
        table.add(DumpCommands.family(countPayloadCheck));
        table.add(ObjectCommands.family(table));
        table.add(MemoryUsageCommands.family(table));
        table.add(SortCommands.family());
        table.add(ExpiryCommands.family());
        table.add(new ScanCommands(slowTasks).family());
        table.add(DatabaseCommands.family(afterFlushAll));
        table.add(new OrderedKeyCommands(slowTasks).family(table));
        for (ModuleType<?> type : moduleTypes.all()) {
            if (type instanceof TypeExtension<?> extension) {
                table.add(extension.commands());
            }
        }
        return table;
    }
}
