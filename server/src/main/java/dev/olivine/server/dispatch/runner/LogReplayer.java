package dev.olivine.server.dispatch.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.Replayer;
import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.protocol.Request;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;

import org.jspecify.annotations.Nullable;

/** Replays the log as a client whose replies are only checked for errors. */
public final class LogReplayer implements Replayer {
    private final ClientSession session = new ClientSession(0, MemoryAllowance.UNLIMITED);
    private final RequestProcessor processor;

    /** Takes a dispatch whose engine neither expires nor logs. */
    public LogReplayer(ServerContext context) {
        session.setAuthenticated(true);
        processor = context.newExecutor(session);
    }

    /** The same, for a log that is all of one database and selects none. */
    public LogReplayer(ServerContext context, int database) {
        this(context);
        session.select(database);
    }

    @Override
    public int database() {
        return session.database();
    }

    @Override
    public @Nullable String replay(Request request, long address) {
        // A unit never spans frames, and frames are replayed whole with no client running. So the
        // brackets, which are there for other readers, add nothing, and each command shows its
        // error.
        if (request.is(0, "multi") || request.is(0, "exec")) {
            return null;
        }
        Reply reply = session.reply();
        reply.clear();
        processor.locked().tiering().loadFrom(request.data(), address - request.start());
        processor.execute(RedisArgumentOrder.inUsualOrder(request));
        return reply.size() > 0 && reply.buffer()[0] == '-'
                ? ErrorRedaction.withoutArguments(
                        new String(reply.buffer(), 1, reply.size() - 3, ISO_8859_1), request)
                : null;
    }
}
