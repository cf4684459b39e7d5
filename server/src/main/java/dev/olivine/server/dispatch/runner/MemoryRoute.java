package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.keyspace.Database;

import org.jspecify.annotations.Nullable;

import java.util.List;

/** The route on a single server whose values are all in memory: it only locks. */
record MemoryRoute(ClientSession session, UnitOfWork work) implements RequestRoute {
    @Override
    public @Nullable String begin(
            Command command, Request request, long shardSet, @Nullable Transaction transaction) {
        return work.begin(shardSet);
    }

    @Override
    public List<Database> databases() {
        return List.of(work.keyspace().database(session.database()));
    }
}
