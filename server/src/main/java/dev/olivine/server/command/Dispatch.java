package dev.olivine.server.command;

import dev.olivine.server.blocking.Waiters;
import dev.olivine.server.engine.Engine;
import dev.olivine.server.measure.Instruments;
import dev.olivine.server.session.Counters;
import dev.olivine.server.session.Session;
import dev.olivine.server.settings.Settings;

import org.jspecify.annotations.Nullable;

/** What the executors of one server share. */
public record Dispatch(
        Engine engine,
        Waiters waiters,
        CommandTable table,
        Settings settings,
        Counters counters,
        Guard guard,
        Instruments instruments,
        Route.@Nullable Maker routes) {
    public Dispatch(
            Engine engine,
            Waiters waiters,
            CommandTable table,
            Settings settings,
            Counters counters,
            Guard guard,
            Instruments instruments) {
        this(engine, waiters, table, settings, counters, guard, instruments, null);
    }

    public Dispatch on(Engine engine, CommandTable table) {
        return new Dispatch(engine, waiters, table, settings, counters, guard, instruments);
    }

    public Executor newExecutor(Session session) {
        return new Executor(this, session);
    }
}
