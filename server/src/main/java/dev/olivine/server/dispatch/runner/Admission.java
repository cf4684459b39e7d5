package dev.olivine.server.dispatch.runner;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.engine.ClientPause;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.engine.memory.DataLimit;
import dev.olivine.server.session.WriteNeeds;

import org.jspecify.annotations.Nullable;

/**
 * Decides whether a write may go ahead: the log must take it, and there must be room for what it
 * adds. It serves a lone command, one that is queued, EXEC, a script's commands and a replay alike.
 *
 * <p>Making room means waiting and evicting, which nobody may do with a shard locked. So a unit is
 * {@linkplain #admit admitted} before it locks, and whatever it then runs is {@linkplain #require
 * judged} by what was found at that time.
 */
final class Admission {
    private final EffectLog log;
    private final DataLimit limit;
    private final ClientPause pause;
    private final UnitOfWork work;
    private final MemoryReclaimer reclaimer;

    Admission(Engine engine, UnitOfWork work, MemoryReclaimer reclaimer) {
        this.log = engine.log();
        this.limit = engine.limit();
        this.pause = engine.pause();
        this.work = work;
        this.reclaimer = reclaimer;
    }

    /**
     * Makes room for requests of some size, or throws why they may not run. No shard may be locked.
     *
     * @return whether there is room. A script is let in without it, since it may only read.
     */
    boolean admit(WriteNeeds needs, long bytes) {
        if (!needs.mayWrite()) {
            return true;
        }
        boolean mayGrow = needs.grows() || needs.runsScript();
        if (limit.snapshotRetainsValues()) {
            work.keyspace().endReservation();
            limit.awaitSnapshot(mayGrow ? bytes : 0);
        }
        boolean hasRoom = !mayGrow || reclaimer.makeRoom(bytes);
        if (needs.writes()) {
            boolean fits =
                    needs.grows() ? hasRoom : !needs.mayAdd() || reclaimer.makeRoomInReserve();
            // In a pause nothing is evicted, and the write is admitted again after it.
            require(log.refusal(), fits || pause.isOn());
        }
        return hasRoom;
    }

    /**
     * Evicts now for a write that has crossed the limit, which is otherwise left to the next write
     * or the timer. No shard may be locked.
     */
    void evictExcess() {
        if (limit.isExceeded()) {
            work.keyspace()
                    .waitForBusyScript(true); // The write has its reply, so BUSY is too late.
            try {
                var _ = reclaimer.makeRoom(0);
            } finally {
                work.keyspace().waitForBusyScript(false);
            }
        }
    }

    /**
     * Throws unless a write may run. While the log refuses writes no room can be made, so the log
     * is named as the cause first.
     *
     * @param refusal why the unit may not write, or null
     */
    void require(@Nullable String refusal, boolean fits) {
        if (refusal != null) {
            throw new CommandException(refusal, CommandException.ErrorKind.LOG_REFUSAL);
        } else if (!fits) {
            throw new CommandException(limit.describeShortage());
        }
    }

    /**
     * Throws if the heap is too full for the next command of a unit. The unit was admitted by the
     * size of its requests, and what they build can be far larger.
     */
    void requireHeapFor(Command command) {
        require(null, !command.needs().mayAdd() || !work.isOverCeiling());
    }
}
