package dev.olivine.server.frontend.embedded;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.Request;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.runner.RequestProcessor;
import dev.olivine.server.dispatch.runner.RequestProcessor.OnLoss;
import dev.olivine.server.engine.memory.ClientMemoryAccount;
import dev.olivine.server.frontend.FrontendServices;
import dev.olivine.server.scripting.Scripting;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.server.session.Transaction;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * A client with no socket, for one thread at a time. It needs no password, but otherwise follows
 * the rules for a connection: the same limits on size and memory, and no reply until the log has
 * the writes that the reply shows. Where a connection would be closed for too large a request or
 * reply, this client gets an error and stays usable.
 */
public final class LocalClient implements AutoCloseable {
    private static final String LOST =
            "MISCONF Errors writing to the AOF file: the write was undone";

    /** The most bytes of RESP framing around one argument. */
    private static final int FRAMING_BYTES = 16;

    /** A request must fit in one Java array. */
    private static final long MAX_REQUEST_BYTES = Integer.MAX_VALUE - 64;

    /** A smaller request is not worth counting, since each calling thread has only one. */
    private static final int MIN_COUNTED_BYTES = 1024;

    private final FrontendServices server;
    private final InFlightCalls inFlight;
    private final ClientMemoryAccount account;
    private final ClientSession session;
    private final RequestProcessor processor;
    private volatile boolean refusesToWait;
    private boolean reusable = true;

    /** Whether the latest request, or the open transaction, may run Lua. */
    private boolean mayRunLua;

    LocalClient(
            FrontendServices server, InFlightCalls inFlight, long id, ClientMemoryAccount account) {
        this.server = server;
        this.inFlight = inFlight;
        this.account = account;
        this.session = new ClientSession(id, account);
        this.processor = server.processors().forClient(session);
    }

    /**
     * Runs a command.
     *
     * @return a String for a status, a byte[] for a string, a Long, a List of these, an {@link
     *     ErrorReply}, or null for a nil and for SHUTDOWN, which has no reply
     * @throws IllegalStateException if this client has ended, or the server is stopping
     */
    public @Nullable Object execute(List<byte[]> words) {
        return execute(words, false);
    }

    /**
     * Like {@link #execute(List)}, for a caller that has no session.
     *
     * @throws IllegalArgumentException if the command only affects later ones, as MULTI does
     */
    @Nullable Object executeOnce(List<byte[]> words) {
        return execute(words, true);
    }

    /** Whether every {@link #executeOnce} so far only read or wrote keys, and so left no state. */
    boolean isReusable() {
        return reusable;
    }

    private @Nullable Object execute(List<byte[]> words, boolean once) {
        if (words.isEmpty()) {
            throw new IllegalArgumentException("a command needs at least its name");
        }
        return inFlight.<@Nullable Object>call(() -> admit(words, once));
    }

    /** Whether it has ended, by {@link #close} or by a command such as QUIT. */
    public boolean isClosed() {
        return session.closing().isRequested();
    }

    /**
     * Makes a blocking command throw, whether it waits now or comes later. Unlike the other
     * methods, it may be called while another thread is in {@link #execute}.
     */
    public void stopWaiting() {
        refusesToWait = true;
        account.stopWaiting();
        session.blocking().abandon();
    }

    /**
     * Discards any open transaction and watched keys. It may be called after the server has closed.
     */
    @Override
    public void close() {
        session.closing().afterReply();
        processor.reset();
        account.close();
    }

    private @Nullable Object admit(List<byte[]> words, boolean once) {
        if (isClosed()) {
            throw new IllegalStateException("this session is closed");
        }
        Settings settings = server.settings();
        long size = 0;
        for (byte[] word : words) {
            if (word.length > settings.get(SettingCatalog.PROTO_MAX_BULK_LEN)) {
                return refuse("ERR argument is larger than proto-max-bulk-len");
            }
            size += (long) word.length + FRAMING_BYTES;
        }
        if (size
                > Math.min(
                        settings.get(SettingCatalog.CLIENT_QUERY_BUFFER_LIMIT),
                        MAX_REQUEST_BYTES)) {
            return refuse("ERR request is larger than client-query-buffer-limit");
        }
        long cost = size < MIN_COUNTED_BYTES ? 0 : 2 * size; // The log holds a copy for a moment.
        if (cost > 0 && !account.awaitRoom(cost, cost)) {
            return refuse("OOM not enough memory to receive this request");
        }
        try {
            Request request = Request.of(words);
            Command command = processor.find(request);
            if (once) {
                refuseIfNeedsSession(command);
            }
            mayRunLua =
                    (mayRunLua && session.multi().transaction() != null)
                            || (command != null && command.isIn(AclCategory.SCRIPTING));
            if (mayRunLua && !Scripting.hasStackForScript()) {
                return refuse("ERR this thread has too little stack left to run a script");
            }
            return run(request);
        } finally {
            session.reply().clear();
            account.release(cost);
        }
    }

    private void refuseIfNeedsSession(@Nullable Command command) {
        reusable &= command != null && (command.reads() || command.needs().writes());
        if (command != null && command.needsSession()) {
            throw new IllegalArgumentException(
                    command.name().replace('|', ' ').toUpperCase(Locale.ROOT)
                            + " would not outlast this call. Run it in a session()");
        }
    }

    private @Nullable Object run(Request request) {
        EffectLog log = server.log();
        Reply reply = session.reply();
        // Set before every command, because RESET and AUTH change them.
        if (session.login().user() != null) {
            session.login().setUser(null);
        }
        session.login().setAuthenticated(true);
        long position = processor.execute(request);
        while (session.blocking().current() != null) {
            position = block();
        }
        log.await(position);
        while (!log.isKept(position) && processor.onLoss() != OnLoss.KEEP) {
            if (processor.onLoss() == OnLoss.FAIL) {
                return new ErrorReply(Objects.requireNonNullElse(log.refusal(), LOST));
            }
            reply.truncate(0);
            position = processor.retry(request, session.database());
            log.await(position);
        }
        long limit =
                server.settings()
                        .get(SettingCatalog.CLIENT_OUTPUT_BUFFER_LIMIT)
                        .normal()
                        .hardBytes();
        if (reply.overflowed()) {
            return refuse(processor.overflowError());
        } else if (limit > 0 && reply.size() >= limit) {
            return refuse("ERR the command ran, but its reply passes client-output-buffer-limit");
        }
        return reply.size() == 0 ? null : new ReplyDecoder(reply.buffer()).next();
    }

    private long block() {
        if (refusesToWait) {
            session.blocking().abandon();
        }
        processor.prepareToWait();
        long position = processor.resume();
        if (isClosed()) {
            throw new IllegalStateException("Olivine or this session was closed while it waited");
        }
        return position;
    }

    /**
     * Returns an error for a request that is refused. An open transaction then fails at EXEC, as it
     * does on a connection.
     */
    private ErrorReply refuse(String error) {
        Transaction transaction = session.multi().transaction();
        if (transaction != null) {
            transaction.markFailed();
        }
        server.counters().countError(error);
        return new ErrorReply(error);
    }
}
