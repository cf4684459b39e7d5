package dev.olivine.server.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.Replayer;
import dev.olivine.protocol.Allowance;
import dev.olivine.protocol.Request;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Session;

import org.jspecify.annotations.Nullable;

/** Replays the log as a client whose replies are only checked for errors. */
public final class LogReplayer implements Replayer {
    private final Session session = new Session(0, Allowance.UNLIMITED);
    private final Executor executor;

    /** Takes a dispatch whose engine neither expires nor logs. */
    public LogReplayer(Dispatch dispatch) {
        session.setAuthenticated(true);
        executor = dispatch.newExecutor(session);
    }

    /** The same, for a log that is all of one database and selects none. */
    public LogReplayer(Dispatch dispatch, int database) {
        this(dispatch);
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
        executor.unit().loadFrom(request.data(), address - request.start());
        executor.execute(PeerForms.inUsualOrder(request));
        return reply.size() > 0 && reply.buffer()[0] == '-'
                ? ErrorRedaction.withoutArguments(
                        new String(reply.buffer(), 1, reply.size() - 3, ISO_8859_1), request)
                : null;
    }
}
