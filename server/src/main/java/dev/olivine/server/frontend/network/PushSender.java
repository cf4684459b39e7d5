package dev.olivine.server.frontend.network;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends mail for a connection that expected none, and whose thread is therefore in a read of the
 * socket, from which nothing can wake it. That happens only when another client has redirected its
 * invalidations here. From its next request on, the connection waits for mail itself.
 */
final class PushSender {
    /** Sends what the mailbox holds. */
    interface Errand {
        void run() throws IOException;
    }

    private final Errand errand;
    private final Semaphore output = new Semaphore(1);
    private final AtomicBoolean called = new AtomicBoolean();
    private volatile boolean reading;
    private volatile boolean everCalled;

    PushSender(Errand errand) {
        this.errand = errand;
    }

    /** For the connection's thread, which must then look once more for mail. */
    void beforeRead() {
        reading = true;
    }

    /** For the connection's thread, before it touches its output again. */
    void afterRead() {
        reading = false;
        if (everCalled) {
            output.acquireUninterruptibly();
            output.release();
        }
    }

    /** For whoever has brought mail. It does not wait. */
    void call() {
        if (reading && !called.getAndSet(true)) {
            everCalled = true;
            Thread.ofVirtual().name("olivine-courier").start(this::run);
        }
    }

    private void run() {
        output.acquireUninterruptibly();
        try {
            called.set(false);
            if (reading) {
                errand.run();
            }
        } catch (IOException e) {
            // The connection's own thread meets the same end in its read.
        } finally {
            output.release();
        }
    }
}
