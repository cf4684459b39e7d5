package dev.olivine.server;

import dev.olivine.server.bitmaps.BitCommands;
import dev.olivine.server.bitmaps.BitfieldCommands;
import dev.olivine.server.bitmaps.BitopCommand;
import dev.olivine.server.command.CommandTable;
import dev.olivine.server.connection.ConnectionCommands;
import dev.olivine.server.engine.Chores;
import dev.olivine.server.geo.PlaceCommands;
import dev.olivine.server.geo.SearchCommands;
import dev.olivine.server.hashes.FieldAccessCommands;
import dev.olivine.server.hashes.FieldExpiryCommands;
import dev.olivine.server.hashes.HashCommands;
import dev.olivine.server.hyperloglog.HyperLogLogChecks;
import dev.olivine.server.hyperloglog.HyperLogLogCommands;
import dev.olivine.server.keys.DatabaseCommands;
import dev.olivine.server.keys.ExpiryCommands;
import dev.olivine.server.keys.KeyCommands;
import dev.olivine.server.keys.MemoryCommands;
import dev.olivine.server.keys.ObjectCommands;
import dev.olivine.server.keys.OrderCommands;
import dev.olivine.server.keys.ScanCommands;
import dev.olivine.server.lists.ListCommands;
import dev.olivine.server.lists.ListPops;
import dev.olivine.server.sets.SetAlgebra;
import dev.olivine.server.sets.SetMemberCommands;
import dev.olivine.server.sort.SortCommands;
import dev.olivine.server.sortedsets.RankCommands;
import dev.olivine.server.sortedsets.ScoreAlgebra;
import dev.olivine.server.sortedsets.ScoreCommands;
import dev.olivine.server.sortedsets.ScorePops;
import dev.olivine.server.streams.AddCommand;
import dev.olivine.server.streams.ClaimCommands;
import dev.olivine.server.streams.EntryCommands;
import dev.olivine.server.streams.GroupCommands;
import dev.olivine.server.streams.InfoCommands;
import dev.olivine.server.streams.PendingCommands;
import dev.olivine.server.streams.ReadCommands;
import dev.olivine.server.strings.CounterCommands;
import dev.olivine.server.strings.GetCommands;
import dev.olivine.server.strings.LcsCommand;
import dev.olivine.server.strings.RangeCommands;
import dev.olivine.server.strings.SetCommands;
import dev.olivine.server.transaction.TransactionCommands;
import dev.olivine.server.transfer.DumpCommands;

import java.util.function.LongSupplier;

/** The families that work on data, which both clients and replay run. A new type joins here. */
final class DataCommands {
    private DataCommands() {}

    static CommandTable table(
            ConnectionCommands connection,
            Chores chores,
            LongSupplier maxStringBytes,
            LongSupplier maxSparseBytes,
            Runnable afterFlushAll) {
        CommandTable table = new CommandTable();
        table.add(GetCommands.family());
        table.add(SetCommands.family());
        table.add(CounterCommands.family());
        table.add(new RangeCommands(maxStringBytes).family());
        table.add(new LcsCommand(maxStringBytes).family());
        table.add(new BitCommands(maxStringBytes).family());
        table.add(new BitfieldCommands(maxStringBytes).family());
        table.add(BitopCommand.family());
        table.add(HashCommands.family());
        table.add(FieldExpiryCommands.family());
        table.add(FieldAccessCommands.family());
        table.add(ListCommands.family());
        table.add(ListPops.family());
        table.add(SetMemberCommands.family());
        table.add(SetAlgebra.family());
        table.add(ScoreCommands.family());
        table.add(RankCommands.family());
        table.add(ScorePops.family());
        table.add(ScoreAlgebra.family());
        table.add(PlaceCommands.family());
        table.add(SearchCommands.family());
        table.add(new HyperLogLogCommands(maxSparseBytes).family());
        table.add(HyperLogLogChecks.family());
        table.add(AddCommand.family());
        table.add(EntryCommands.family());
        table.add(ReadCommands.family());
        table.add(GroupCommands.family(table));
        table.add(PendingCommands.family());
        table.add(ClaimCommands.family());
        table.add(InfoCommands.family(table));
        table.add(KeyCommands.family());
        table.add(DumpCommands.family());
        table.add(ObjectCommands.family(table));
        table.add(MemoryCommands.family(table));
        table.add(SortCommands.family());
        table.add(ExpiryCommands.family());
        table.add(new ScanCommands(chores).family());
        table.add(DatabaseCommands.family(afterFlushAll));
        table.add(new OrderCommands(chores).family(table));
        table.add(TransactionCommands.family());
        table.add(connection.family());
        return table;
    }
}
