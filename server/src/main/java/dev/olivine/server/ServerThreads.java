package dev.olivine.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;

/**
 * The source of all of one server's platform threads. An executor counts as terminated a moment
 * before its threads have ended, so closing the executors is not enough to leave no thread behind.
 */
final class ServerThreads {
    @GuardedBy("this")
    private final List<Thread> made = new ArrayList<>();

    /** Makes daemon threads that take no thread-local value from the program around the server. */
    ThreadFactory named(String name) {
        ThreadFactory factory =
                Thread.ofPlatform()
                        .daemon()
                        .inheritInheritableThreadLocals(false)
                        .name("olivine-" + name)
                        .factory();
        return task -> remember(factory.newThread(task));
    }

    /** Waits until every thread has ended. Each must have been told to. */
    void join() {
        boolean interrupted = false;
        for (Thread thread : remembered()) {
            while (thread.isAlive()) {
                try {
                    thread.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized Thread remember(Thread thread) {
        made.removeIf(earlier -> earlier.getState() == Thread.State.TERMINATED);
        made.add(thread);
        return thread;
    }

    private synchronized List<Thread> remembered() {
        return List.copyOf(made);
    }
}
