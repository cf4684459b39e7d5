package dev.olivine.persistence.disk;

import dev.olivine.storage.UserData;

import java.io.IOException;

/**
 * A copy of an exception that is safe to log, because it holds no {@link UserData}. It has the
 * types and the stack traces of the original and its causes. It keeps only the messages about
 * files, sockets and the JVM, because any other may quote a key or a value.
 */
public final class RedactedFault extends Exception {
    private static final int MAX_CAUSES = 16;

    private final Throwable whole;

    public RedactedFault(Throwable whole) {
        this(whole, MAX_CAUSES);
    }

    private RedactedFault(Throwable whole, int causesLeft) {
        super(describe(whole));
        this.whole = whole;
        setStackTrace(whole.getStackTrace());
        Throwable cause = whole.getCause();
        if (cause != null && causesLeft > 0) {
            initCause(new RedactedFault(cause, causesLeft - 1));
        }
    }

    public Throwable whole() {
        return whole;
    }

    private static String describe(Throwable fault) {
        return fault instanceof IOException || fault instanceof VirtualMachineError
                ? UserData.in(fault.toString()).redacted()
                : fault.getClass().getName() + ": " + UserData.REDACTED;
    }
}
