package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.keyspace.LockedKeyspace;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * What a command about the connection or the server sees besides. Such a command is declared with
 * {@link CommandBuilder#runsWithServer}.
 */
public interface ServerCall extends Call {
    ClientSession session();

    LockedKeyspace keyspace();

    RequestRoute route();

    ScriptHost scriptHost();

    /** Returns whether EXEC or a script is running this command, which then must not wait. */
    boolean inTransaction();

    boolean inScript();

    boolean isOnReplica();

    /** Moves the cursor to the same position in a request that has the same arguments. */
    void replaceRequest(Request request);

    /** Runs a command that was queued, as part of this unit. It takes over the cursor. */
    void runQueued(Request request);

    /**
     * Has slow work done once this unit ends, and the command run again. Not inside a transaction.
     */
    void runUnlocked(UnlockedStep step);

    /** Returns the step that the command asked for, if this is its second run, or else null. */
    @Nullable UnlockedStep unlockedStep();

    /** See {@link UnitOfWork#lastWritePosition}. */
    long lastWritePosition();

    /** See {@link UnitOfWork#hasWritten}. */
    boolean hasWritten();

    /**
     * Has something done once EXEC's unit has ended, and before its reply is sent. If that throws a
     * {@link CommandException}, the error takes the reply's place.
     */
    void afterTransaction(Runnable action);

    /** See {@link UnitOfWork#finalPosition}. */
    CompletableFuture<Long> finalPosition();

    /**
     * Replies once something has happened or the time is up, or at once if it may not wait. The
     * event is cancelled when the wait ends.
     */
    default void answerAfter(
            CompletableFuture<?> event, long timeoutMillis, Consumer<Reply> answer) {
        BlockingRequest.AwaitedEvent awaited = new BlockingRequest.AwaitedEvent(event, answer);
        if (event.isDone()
                || !tryOrBlock(
                        new BlockingRequest(
                                List.of(),
                                _ -> false,
                                _ -> false,
                                timeoutMillis,
                                null,
                                awaited,
                                null))) {
            event.cancel(false);
            answer.accept(reply());
        }
    }
}
