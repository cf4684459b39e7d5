package dev.olivine.server.frontend.network;

import java.io.IOException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Sends pushed messages for a connection that did not expect any, and whose thread is therefore in
 * a socket read that nothing can wake.
 *
 * <p>That happens only when another client has redirected its invalidations to this one. A
 * temporary thread then writes the messages, and a semaphore keeps the serving thread from the
 * output meanwhile. From its next request on, the connection waits for messages itself.
 */
final class PushSender {
    /** Sends the messages in the connection's push queue. */
    interface SendAction {
        void run() throws IOException;
    }

    private final SendAction action;
    private final Semaphore output = new Semaphore(1);
    private final AtomicBoolean scheduled = new AtomicBoolean();
    private volatile boolean reading;
    private volatile boolean everScheduled;

    PushSender(SendAction action) {
        this.action = action;
    }

    /**
     * Called by the serving thread before it blocks in a read. It must then check the queue once
     * more, in case a message arrived just before.
     */
    void beforeRead() {
        reading = true;
    }

    /** Called by the serving thread after the read. Waits for any send in progress. */
    void afterRead() {
        reading = false;
        if (everScheduled) {
            output.acquireUninterruptibly();
            output.release();
        }
    }

    /** Starts a sending thread if the serving thread is in a read. It never blocks. */
    void sendIfReading() {
        if (reading && !scheduled.getAndSet(true)) {
            everScheduled = true;
            Thread.ofVirtual().name("olivine-push").start(this::run);
        }
    }

    private void run() {
        output.acquireUninterruptibly();
        try {
            scheduled.set(false);
            if (reading) {
                action.run();
            }
        } catch (IOException e) {
            // The serving thread's read fails in the same way, and closes the connection.
        } finally {
            output.release();
        }
    }
}
