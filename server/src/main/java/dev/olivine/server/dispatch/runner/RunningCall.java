package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.BlockingRequest;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.EffectRecorder;
import dev.olivine.server.dispatch.api.EventNames;
import dev.olivine.server.dispatch.api.MemoryBudget;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.dispatch.api.ScriptHost;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.dispatch.api.UnlockedStep;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Database;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The {@link ServerCall} of one client. It is used again for each of that client's commands. */
final class RunningCall extends RequestArguments implements ServerCall {
    private final ClientSession session;
    private final UnitOfWork work;
    private final RequestRoute route;
    private final boolean isPartitioned;
    private final EffectRecorder effects;
    private final MemoryBudget memory;
    private final EventNames events;
    private final byte[] digits = new byte[Integers.MAX_LENGTH];

    // A replay, and a command that is served after a wait, run no other commands.
    private @Nullable Consumer<Request> queuedRunner;
    private @Nullable ScriptHost scriptHost;

    private boolean queued;
    private boolean scripted;
    private @Nullable BlockingRequest blockingRequest;
    private @Nullable UnlockedStep unlockedStep;
    private List<Runnable> afterTransaction = List.of();

    RunningCall(Keyspace keyspace, ClientSession session, UnitOfWork work, RequestRoute route) {
        super(keyspace);
        this.session = session;
        this.work = work;
        this.route = route;
        this.isPartitioned = keyspace.isPartitioned();
        this.effects = new EffectRecorder(session, work);
        this.memory = new MemoryBudget(session, work);
        this.events = new EventNames(session, work);
    }

    /** Lets EXEC and scripts run their commands. */
    void allowNesting(Consumer<Request> queuedRunner, ScriptHost scriptHost) {
        this.queuedRunner = queuedRunner;
        this.scriptHost = scriptHost;
    }

    @Override
    public Reply reply() {
        return session.reply();
    }

    @Override
    public Database db() {
        return db(session.database());
    }

    @Override
    public Database db(int index) {
        return work.keyspace().database(index);
    }

    @Override
    public List<Database> databases() {
        return route.databases();
    }

    @Override
    public int checkDatabase(long index) {
        // A cluster has only database 0, which for any request is that of its group. That holds on
        // a follower too, which applies requests with no route.
        return super.checkDatabase(!isPartitioned ? index : index == 0 ? session.database() : -1);
    }

    @Override
    public long now() {
        return work.keyspace().now();
    }

    @Override
    public boolean hasPassed(long deadline) {
        return work.keyspace().hasPassed(deadline);
    }

    @Override
    public boolean isReplaying() {
        return work.keyspace().isReplaying();
    }

    @Override
    public Bytes digitsOf(long number) {
        int length = Integers.writeOver(number, digits, 0);
        return new Bytes(digits, 0, length);
    }

    @Override
    public EffectRecorder effects() {
        return effects;
    }

    @Override
    public MemoryBudget memory() {
        return memory;
    }

    @Override
    public EventNames events() {
        return events;
    }

    @Override
    public boolean tryOrBlock(BlockingRequest wanted) {
        if (wanted.attempt().test(this)) {
            return true;
        } else if (queued || isReplaying()) {
            return false;
        } else if (!session.allowance().reserve(wanted.heapBytes())) {
            throw new CommandException("OOM not enough memory to wait for these keys");
        }
        blockingRequest = wanted;
        return true;
    }

    boolean isBlocking() {
        return blockingRequest != null;
    }

    /** Returns what the command that has just run waits for, or null, and forgets it. */
    @Nullable BlockingRequest takeBlockingRequest() {
        BlockingRequest taken = blockingRequest;
        if (taken != null) {
            blockingRequest = null;
        }
        return taken;
    }

    @Override
    public ClientSession session() {
        return session;
    }

    @Override
    public LockedKeyspace keyspace() {
        return work.keyspace();
    }

    @Override
    public RequestRoute route() {
        return route;
    }

    @Override
    public ScriptHost scriptHost() {
        return Objects.requireNonNull(scriptHost);
    }

    @Override
    public boolean inTransaction() {
        return queued;
    }

    @Override
    public boolean inScript() {
        return scripted;
    }

    @Override
    public boolean isOnReplica() {
        return work.roleState().isReplica();
    }

    @Override
    public void replaceRequest(Request request) {
        int position = position();
        read(request);
        seek(position);
    }

    @Override
    public void runQueued(Request request) {
        boolean outer = queued;
        queued = true;
        try {
            Objects.requireNonNull(queuedRunner).accept(request);
        } finally {
            queued = outer;
        }
    }

    void runScripted(Request request) {
        scripted = true;
        try {
            runQueued(request);
        } finally {
            scripted = false;
        }
    }

    @Override
    public void runUnlocked(UnlockedStep step) {
        unlockedStep = step;
    }

    @Override
    public @Nullable UnlockedStep unlockedStep() {
        return unlockedStep;
    }

    void endUnlockedStep() {
        unlockedStep = null;
    }

    @Override
    public void afterTransaction(Runnable action) {
        if (afterTransaction.isEmpty()) {
            afterTransaction = new ArrayList<>();
        }
        afterTransaction.add(action);
    }

    /** Returns what the commands of the last transaction have left to do, and forgets it. */
    List<Runnable> takeAfterTransaction() {
        List<Runnable> taken = afterTransaction;
        afterTransaction = List.of();
        return taken;
    }

    @Override
    public boolean hasWritten() {
        return work.hasWritten();
    }

    @Override
    public long lastWritePosition() {
        return work.lastWritePosition();
    }

    @Override
    public CompletableFuture<Long> finalPosition() {
        return work.finalPosition();
    }
}
