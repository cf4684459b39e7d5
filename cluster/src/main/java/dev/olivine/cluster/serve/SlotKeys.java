package dev.olivine.cluster.serve;

import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.Slots;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.KeyRange;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** Finds a slot's keys by scanning its group in steps, so that other clients run in between. */
final class SlotKeys implements UnlockedStep {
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
    static void answer(ServerCall call, Engine engine, @Nullable ClusterPlan plan, boolean lists) {
        if (call.unlockedStep() instanceof SlotKeys done) {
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
            var _ = walk.step(call.keyspace(), 0, Long.MAX_VALUE);
            walk.reply(call.reply());
        } else {
            call.runUnlocked(walk);
        }
    }

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Virtual threads are not time-sliced.
    public void run() {
        UnitOfWork work = new UnitOfWork(engine);
        long cursor = 0;
        do {
            work.begin(Keyspace.ALL_SHARDS);
            try {
                cursor = step(work.keyspace(), cursor, KEYS_PER_STEP);
            } finally {
                work.end();
            }
            Thread.yield();
        } while (cursor != 0 && count < most);
    }

    @Override
    public void close() {}

    private long step(LockedKeyspace locked, long cursor, long maxKeys) {
        return locked.database(group)
                .search()
                .scan(
                        cursor,
                        maxKeys,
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
