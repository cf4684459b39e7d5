package dev.olivine.cluster.bus;

import java.util.concurrent.ThreadFactory;
import java.util.function.Consumer;

/** A node's threads. All do blocking I/O or wait with a timeout, so none is virtual. */
public final class NodeThreads {
    private NodeThreads() {}

    public static ThreadFactory named(String name) {
        return Thread.ofPlatform().daemon().name("olivine-" + name).factory();
    }

    /** Starts a thread that the node cannot do without, and says what to do if it fails. */
    public static Thread start(String name, Runnable task, Consumer<Throwable> abort) {
        Thread thread = named(name).newThread(task);
        thread.setUncaughtExceptionHandler((_, fault) -> abort.accept(fault));
        thread.start();
        return thread;
    }
}
