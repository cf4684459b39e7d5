package dev.olivine.server.dispatch.api;

import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.ClientSession;
import dev.olivine.storage.Key;
import dev.olivine.storage.table.ArraySizes;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

/**
 * Lets a command make sure of memory that the size of its request does not show, before it changes
 * anything. Each {@code require} method throws {@code -OOM} if the memory is not there.
 */
public final class MemoryBudget {
    /** Small amounts are claimed together, since each claim writes a shared counter. */
    private static final int CLAIM_BYTES = 256 * 1024;

    private final ClientSession session;
    private final UnitOfWork work;
    private long unclaimedBytes;

    public MemoryBudget(ClientSession session, UnitOfWork work) {
        this.session = session;
        this.work = work;
    }

    void beginCommand() {
        unclaimedBytes = 0;
    }

    /** Claims memory for data or for a result, until the command ends. */
    public void require(long bytes) {
        if (!tryRequire(bytes)) {
            throw outOfMemory();
        }
    }

    /** Like {@link #require}, but returns false for a caller that has a better error to give. */
    public boolean tryRequire(long bytes) {
        return bytes <= 0 || work.claim(bytes);
    }

    /**
     * Returns whether some of the reserve above {@code maxmemory} is left. It is for a body that
     * {@linkplain CommandBuilder#checksOwnGrowth checks its own growth}.
     */
    public boolean hasReserve() {
        return !work.isOverCeiling();
    }

    /** Returns the error for a write that the data has no room for. */
    public CommandException outOfMemory() {
        return new CommandException(work.describeShortage());
    }

    /** Like {@link #require}, for a result that grows by small steps. */
    public void spend(long bytes) {
        unclaimedBytes += bytes;
        if (unclaimedBytes >= CLAIM_BYTES) {
            require(unclaimedBytes);
            unclaimedBytes = 0;
        }
    }

    /**
     * Like {@link #spend}, for a stored copy of an element, which may count for more than it is
     * long.
     */
    public void spendOnCopy(int length, int overheadBytes) {
        spend(ArraySizes.heapBytes((long) length + overheadBytes));
    }

    /** Like {@link #require}, for bytes that are logged and are not in the request. */
    public void requireForLog(long bytes) {
        if (!tryRequireForLog(bytes)) {
            throw outOfMemory();
        }
    }

    /** Like {@link #requireForLog}, but returns false if the memory is not there. */
    public boolean tryRequireForLog(long bytes) {
        // The effect is held until the unit ends, and then copied.
        return work.claimToTheEnd(2 * bytes);
    }

    /** Makes sure that a string that was just looked up can be written to, up to an offset. */
    public void requireToPatch(Key key, @Nullable Entry old, int end) {
        requireStorable(end);
        require(work.keyspace().database(session.database()).patchCost(key, old, end));
    }

    /** Makes sure that a string of this length could be read back from disk. */
    public void requireStorable(int length) {
        if (length > work.maxStringBytes()) {
            throw new CommandException(
                    "OOM with values on disk and this heap, a string is at most "
                            + work.maxStringBytes()
                            + " bytes; give the server more memory");
        }
    }

    /** Makes sure that a reply of this size could fit, before the work of building it. */
    public void requireForReply(long bytes) {
        if (!session.allowance().reserve(bytes)) {
            throw new CommandException(CommandException.REPLY_TOO_LARGE);
        }
        session.allowance().release(bytes);
    }

    /**
     * Makes sure that the reply so far has fitted. A pop asks before it removes what the reply
     * shows.
     */
    public void requireReplyFits() {
        if (session.reply().overflowed()) {
            throw new CommandException(CommandException.REPLY_TOO_LARGE);
        }
    }
}
