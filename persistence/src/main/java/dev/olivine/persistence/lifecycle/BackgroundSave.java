package dev.olivine.persistence.lifecycle;

import java.io.InterruptedIOException;
import java.util.concurrent.atomic.AtomicReference;

/**
 * One save that nobody waits for, and that a client may therefore cancel. Either the cancellation
 * or the new dump wins, so a client who is told that it was cancelled still has the old one.
 */
public final class BackgroundSave {
    /** How far a save has come. */
    public enum SaveStage {
        /** It has yet to take its snapshot. */
        SCHEDULED,
        WRITING,
        CANCELLED,
        /** It is replacing the dump, or has ended. */
        OVER
    }

    private final AtomicReference<SaveStage> stage = new AtomicReference<>(SaveStage.SCHEDULED);

    SaveStage stage() {
        return stage.get();
    }

    /** Cancels the save unless it is over, and returns the stage that it was at. */
    SaveStage cancel() {
        return stage.getAndUpdate(now -> now == SaveStage.OVER ? now : SaveStage.CANCELLED);
    }

    void noteSnapshot() {
        stage.compareAndSet(SaveStage.SCHEDULED, SaveStage.WRITING);
    }

    boolean isCancelled() {
        return stage() == SaveStage.CANCELLED;
    }

    /** Throws if the save was cancelled. From now on it cannot be. */
    void commit() throws InterruptedIOException {
        if (stage.getAndSet(SaveStage.OVER) == SaveStage.CANCELLED) {
            throw new InterruptedIOException("cancelled");
        }
    }

    void end() {
        stage.set(SaveStage.OVER);
    }
}
