package dev.olivine.server.dispatch.runner;

import dev.olivine.protocol.Request;

/**
 * A logged or replicated command could not be applied. The message is its error, without users'
 * data.
 */
public final class ApplyException extends Exception {
    private final transient Request request;
    private final boolean passing;

    ApplyException(Request request, String error, boolean passing) {
        this(ErrorRedaction.withoutArguments(error, request), request.copy(), passing);
    }

    private ApplyException(String message, Request request, boolean passing) {
        super(message);
        this.request = request;
        this.passing = passing;
    }

    /** Returns the same failure, of a command whose transaction has been rolled back. */
    ApplyException inTransaction() {
        return new ApplyException(
                getMessage() + "; none of its transaction was applied", request, passing);
    }

    public Request request() {
        return request;
    }

    /** Returns whether nothing ran, for a reason that may pass, such as a full disk. */
    public boolean isPassing() {
        return passing;
    }
}
