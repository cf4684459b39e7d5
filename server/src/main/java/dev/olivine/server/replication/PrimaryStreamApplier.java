package dev.olivine.server.replication;

import static dev.olivine.server.dispatch.runner.ErrorRedaction.withoutArguments;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.persistence.log.EffectLog;
import dev.olivine.protocol.InlineSyntax;
import dev.olivine.protocol.ProtocolException;
import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestLimits;
import dev.olivine.protocol.RequestReader;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.runner.RedisArgumentOrder;
import dev.olivine.server.dispatch.runner.RequestProcessor;
import dev.olivine.server.dispatch.runner.ServerContext;
import dev.olivine.server.engine.MemoryReclaimer;
import dev.olivine.server.frontend.embedded.ErrorReply;
import dev.olivine.server.frontend.embedded.ReplyDecoder;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.UserData;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

/**
 * Runs a primary's stream as a client for which no key is due, and whose replies are only checked
 * for errors. So its writes reach the log, subscribers and blocked clients as anybody's do.
 *
 * <p>The position moves from the end of one unit to the end of another, and only once the log has
 * them. A transaction that is cut off has only been queued, and is asked for again from its start.
 * One that fails part-way is rolled back before anybody can see it.
 */
final class PrimaryStreamApplier implements AutoCloseable {
    /**
     * What primaries send besides writes. PFCOUNT comes because it caches its result in the key.
     */
    private static final Set<String> NOT_WRITES =
            Set.of("ping", "select", "multi", "exec", "publish", "spublish", "pfcount");

    /** The errors that say that nothing ran, for a reason that passes. */
    private static final Pattern PASSING = Pattern.compile("(EXECABORT [^:]*: )?(MISCONF|BUSY) .*");

    private static final int MAX_SHOWN_BYTES = 64;

    private final ServerContext context;
    private final ReplicationProgress progress;
    private final MemoryReclaimer reclaimer;
    private final ClientSession session;
    private final RequestProcessor processor;
    private final RequestReader reader;
    private final StreamPosition start;
    private final CompletableFuture<?> stopped;

    private long readOffset;
    private long appliedOffset;

    /** Those of the units since the position last moved. */
    private LongStream.Builder logPositions = LongStream.builder();

    /**
     * Prepares to go on from the position reached.
     *
     * @param context one whose units repeat, and leave expiry and eviction alone
     * @param reclaimer keeps values on disk within {@code maxmemory}, which the dispatch ignores
     */
    PrimaryStreamApplier(
            ServerContext context,
            MemoryReclaimer reclaimer,
            ClientSession session,
            ReplicationProgress progress,
            CompletableFuture<?> stopped) {
        this.stopped = stopped;
        this.context = context;
        this.reclaimer = reclaimer;
        this.session = session;
        this.progress = progress;
        start = progress.position;
        readOffset = start.offset();
        appliedOffset = start.offset();
        session.setAuthenticated(true);
        session.select(start.database());
        processor = context.newExecutor(session);
        reader = RequestReader.forClient(RequestLimits.NONE, session.allowance());
    }

    /** Goes on until it throws. */
    void follow(InputStream in, Runnable acknowledge) throws IOException {
        try {
            while (true) {
                readOffset += reader.fill(in);
                progress.readOffset = readOffset;
                if (applyArrived()) {
                    acknowledge.run();
                }
                reclaimer.make(0);
            }
        } catch (ProtocolException e) {
            throw new ReplicationHaltedException(
                    "its stream cannot be read after offset " + appliedOffset + ": " + e.reply());
        }
    }

    @Override
    public void close() {
        processor.reset();
    }

    /** Returns whether the primary asked for an acknowledgement. */
    private boolean applyArrived() throws IOException, ProtocolException {
        boolean asked = false;
        try {
            for (Request request = reader.next(); request != null; request = reader.next()) {
                if (request.is(0, "replconf")) {
                    asked |= request.count() > 1 && request.is(1, "getack");
                } else if (!request.is(0, "exec") || session.transaction() != null) {
                    // Redis 6.2 can send an EXEC with no MULTI, which its own replicas ignore.
                    apply(request);
                }
                if (session.transaction() == null) {
                    appliedOffset = readOffset - reader.buffered();
                }
            }
        } finally {
            advance();
        }
        return asked;
    }

    private void apply(Request request) throws IOException {
        Command command = context.table().find(request);
        if (command == null || !isRepeatable(command)) {
            throw halt(request, "Olivine has no such write command");
        }
        Transaction ending = request.is(0, "exec") ? session.transaction() : null;
        session.reply().clear();
        long position = processor.execute(RedisArgumentOrder.inUsualOrder(request));
        while (session.blockedClient() != null) {
            // Clients are paused, and the link may be stopped meanwhile.
            var _ = stopped.thenRun(session::abandonWait);
            position = processor.resume();
        }
        if (session.isClosing()) {
            throw new IOException("the link was closed during a pause");
        }
        logPositions.add(position);
        if (session.reply().overflowed()) {
            throw halt(request, "there is not enough memory for it");
        } else if (session.reply().buffer()[0] == '-') {
            String error = withoutArguments(((ErrorReply) reply()).text(), request);
            throw PASSING.matcher(error).matches() ? new IOException(error) : halt(request, error);
        } else if (ending != null && reply() instanceof List<?> replies) {
            for (int i = 0; i < replies.size(); i++) {
                if (replies.get(i) instanceof ErrorReply error) {
                    throw halt(
                            ending.requests().get(i),
                            withoutArguments(error.text(), ending.requests().get(i))
                                    + "; none of its transaction was applied");
                }
            }
        }
    }

    private void advance() throws IOException {
        long[] positions = logPositions.build().toArray();
        logPositions = LongStream.builder();
        EffectLog log = context.engine().log();
        log.await(Arrays.stream(positions).max().orElse(0));
        if (!Arrays.stream(positions).allMatch(log::isKept)) {
            progress.restartAt(StreamPosition.NONE);
            throw new IOException(
                    "the append-only file failed, and some of its writes were undone");
        }
        progress.position = new StreamPosition(start.history(), appliedOffset, session.database());
    }

    private Object reply() {
        return Objects.requireNonNull(new ReplyDecoder(session.reply().buffer()).next());
    }

    private ReplicationHaltedException halt(Request request, String cause) {
        String key =
                request.count() > 1
                        ? " (argument "
                                + UserData.quote(
                                        new Bytes(
                                                request.data(),
                                                request.offset(1),
                                                request.length(1)))
                                + ")"
                        : "";
        return new ReplicationHaltedException(
                "its command %s%s after offset %d cannot be applied: %s"
                        .formatted(
                                InlineSyntax.quote(
                                        request.text(0, MAX_SHOWN_BYTES).getBytes(ISO_8859_1)),
                                key,
                                appliedOffset,
                                cause));
    }

    private static boolean isRepeatable(Command command) {
        return NOT_WRITES.contains(command.name())
                || (command.flags().contains(CommandFlag.WRITE)
                        && !command.flags().contains(CommandFlag.BLOCKING));
    }
}
