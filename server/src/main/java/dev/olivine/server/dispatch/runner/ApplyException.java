package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;

/**
 * A logged or replicated command could not be applied. The message is its error, without users'
 * data.
 */
public final class ApplyException extends Exception {
    private enum ApplyFailure {
        LASTING,
        PASSING,
        TOO_LARGE
    }

    private final transient Request request;
    private final ApplyFailure failure;

    ApplyException(Request request, String error, boolean passing) {
        this(
                ErrorRedaction.withoutArguments(error, request),
                request.copy(),
                passing ? ApplyFailure.PASSING : ApplyFailure.LASTING);
    }

    private ApplyException(String message, Request request, ApplyFailure failure) {
        super(message);
        this.request = request;
        this.failure = failure;
    }

    /** Returns the failure of a command whose transaction has outgrown the memory for its queue. */
    static ApplyException tooLarge(Request request) {
        return new ApplyException(
                "OOM not enough memory to queue this command",
                request.copy(),
                ApplyFailure.TOO_LARGE);
    }

    /** Returns the same failure, of a command whose transaction has been rolled back. */
    ApplyException inTransaction() {
        return new ApplyException(
                getMessage() + "; none of its transaction was applied", request, failure);
    }

    public Request request() {
        return request;
    }

    /** Returns whether nothing ran, for a reason that may pass, such as a full disk. */
    public boolean isPassing() {
        return failure == ApplyFailure.PASSING;
    }

    /** Returns whether nothing ran, because the transaction could not be queued whole. */
    public boolean isTooLarge() {
        return failure == ApplyFailure.TOO_LARGE;
    }
}
