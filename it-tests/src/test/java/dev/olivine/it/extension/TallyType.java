package dev.olivine.it.extension;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.dispatch.api.TypeExtension;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.value.ModuleValue;

import java.util.SortedMap;
import java.util.TreeMap;

/**
 * An example of a value type: a key that holds named counts. This class, and the line that names it
 * in {@code META-INF/services}, are all that the server needs.
 */
public final class TallyType implements TypeExtension<TallyType.Tally> {
    /** A map's node, a name's object and array, and a boxed count. */
    private static final int BYTES_PER_NAME = 112;

    /** The value. It is sorted so that equal tallies are written alike. */
    public static final class Tally {
        private final SortedMap<Bytes, Long> counts = new TreeMap<>();
        private long heapBytes;

        private long add(Bytes name, long amount) {
            if (!counts.containsKey(name)) {
                // An argument is a view of the connection's buffer, so the tally keeps a copy.
                counts.put(Bytes.of(name.toArray()), 0L);
                heapBytes += BYTES_PER_NAME + name.length();
            }
            return counts.merge(name, amount, Long::sum);
        }
    }

    @Override
    public String name() {
        return "TestTally";
    }

    @Override
    public long heapBytes(Tally tally) {
        return tally.heapBytes;
    }

    @Override
    public Tally copy(Tally tally) {
        Tally copy = new Tally();
        copy.counts.putAll(tally.counts);
        copy.heapBytes = tally.heapBytes;
        return copy;
    }

    @Override
    public void write(Tally tally, ModuleOutput out) {
        out.writeLong(tally.counts.size());
        tally.counts.forEach(
                (name, count) -> {
                    out.writeBytes(name);
                    out.writeLong(count);
                });
    }

    @Override
    public Tally read(ModuleInput in, int version) {
        Tally tally = new Tally();
        for (long left = in.readLong(); left != 0; left--) {
            in.reserve(BYTES_PER_NAME);
            tally.add(in.readBytes(), in.readLong());
        }
        return tally;
    }

    @Override
    public CommandFamily commands() {
        return new CommandFamily(
                "module",
                Command.write("tally.add key name amount")
                        .arity(4)
                        .key(KeyUse.READ_AND_UPDATE)
                        .grows()
                        .summary("Adds to a count, and returns it.")
                        .runs(this::add),
                Command.read("tally.get key name")
                        .arity(3)
                        .key(KeyUse.READ)
                        .summary("Returns a count.")
                        .runs(this::get));
    }

    private void add(Call call) {
        ModuleValue<Tally> value = call.db().changing().module(call.nextKey(), this);
        Bytes name = call.nextBytes();
        long amount = call.nextLong();
        call.memory().require(value.editCost());
        if (value.get() == null) {
            value.set(new Tally());
        }
        long count = value.edit(tally -> tally.add(name, amount));
        call.reply().integer(count);
    }

    private void get(Call call) {
        Tally tally = call.db().reading().module(call.nextKey(), this).get();
        call.reply().integer(tally == null ? 0 : tally.counts.getOrDefault(call.nextBytes(), 0L));
    }
}
