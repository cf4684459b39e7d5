package dev.olivine.cluster.serve;

import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.plan.Slots;
import dev.olivine.server.command.Call;
import dev.olivine.server.command.CommandException;
import dev.olivine.server.command.Interlude;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.Work;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.Keyspace;
import dev.olivine.storage.Unit;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * Finds a slot's keys by walking its group, a stretch at a time, so that others go on meanwhile.
 */
final class SlotKeys implements Interlude {
    private static final int KEYS_PER_STEP = 1024;

    private final Engine engine;
    private final int group;
    private final int slot;
    private final long most;
    private final boolean lists;
    private final List<byte[]> keys = new ArrayList<>();
    private long count;

    private SlotKeys(Engine engine, int group, int slot, long most, boolean lists) {
        this.engine = engine;
        this.group = group;
        this.slot = slot;
        this.most = most;
        this.lists = lists;
    }

    /** Runs GETKEYSINSLOT, or COUNTKEYSINSLOT. */
    static void answer(Call call, Engine engine, @Nullable Plan plan, boolean lists) {
        if (call.interlude() instanceof SlotKeys done) {
            done.reply(call.reply());
            return;
        }
        long slot = call.nextLong();
        long most = lists ? call.nextLong() : Long.MAX_VALUE;
        if (slot < 0 || slot >= Slots.COUNT || most < 0) {
            throw CommandException.error(lists ? "Invalid slot or number of keys" : "Invalid slot");
        }
        SlotKeys walk =
                new SlotKeys(
                        engine,
                        plan == null ? 0 : plan.groupOf((int) slot),
                        (int) slot,
                        most,
                        lists);
        if (call.inTransaction()) {
            var _ = walk.step(call.unit(), 0, Long.MAX_VALUE);
            walk.reply(call.reply());
        } else {
            call.pauseFor(walk);
        }
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Virtual threads are not time-sliced.
    public void run() {
        Work work = new Work(engine);
        long cursor = 0;
        do {
            work.begin(Keyspace.ALL_SHARDS);
            try {
                cursor = step(work.unit(), cursor, KEYS_PER_STEP);
            } finally {
                work.end();
            }
            Thread.yield();
        } while (cursor != 0 && count < most);
    }

    @Override
    public void close() {}

    private long step(Unit unit, long cursor, long stretch) {
        return unit.database(group)
                .search()
                .scan(
                        cursor,
                        stretch,
                        KeyRange.ALL,
                        entry -> {
                            if (count < most && Slots.of(entry.key()) == slot) {
                                count++;
                                if (lists) {
                                    keys.add(entry.key().toArray());
                                }
                            }
                        });
    }

    private void reply(Reply reply) {
        if (lists) {
            reply.array(keys.size());
            keys.forEach(reply::bulk);
        } else {
            reply.integer(count);
        }
    }
}
