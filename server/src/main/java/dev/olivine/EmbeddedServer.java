package dev.olivine;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.RedactedFault;
import dev.olivine.server.Server;
import dev.olivine.server.commands.admin.ServerLifecycle.Saving;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * Runs a server on a thread of its own, which does what the daemon's main thread does: open, serve,
 * wait for a stop request, close. An interrupt during those steps would damage files and executors,
 * so the application's threads only wait for them.
 */
final class EmbeddedServer {
    private static final Logger LOG = LoggerFactory.getLogger(EmbeddedServer.class);

    /** How to open the server. */
    interface Opener {
        Server open() throws IOException;
    }

    private final CompletableFuture<Server> opened = new CompletableFuture<>();
    private final Thread thread;
    private final Server server;

    /**
     * Why closing failed, until {@link #close} has thrown it. It is written before {@link #thread}
     * ends.
     */
    private @Nullable Throwable failure;

    /** Returns once the server is serving. If it throws, nothing is left running. */
    EmbeddedServer(Opener opener) {
        thread =
                Thread.ofPlatform()
                        .daemon()
                        .inheritInheritableThreadLocals(false)
                        .name("olivine-main")
                        .start(() -> run(opener));
        try {
            server = opened.join();
        } catch (CompletionException e) {
            awaitEnd();
            throw failed("Cannot start Olivine", e.getCause());
        }
    }

    Server server() {
        return server;
    }

    /** Syncs all acknowledged writes to disk. Returns false if there is no log. */
    boolean syncLog(String ifItFails) {
        try {
            return server.persistence().sync();
        } catch (IOException e) {
            throw failed(ifItFails, e);
        }
    }

    /** Rewrites the log and waits for that. Returns false if there is no log. */
    boolean rewriteLog() {
        try {
            return server.persistence().rewrites().rewrite();
        } catch (IOException e) {
            throw failed("Cannot merge", e);
        }
    }

    synchronized void close() {
        try {
            // Run as an in-flight call, so that a close started by a client's SHUTDOWN waits for
            // it.
            server.localClients().call(this::shutDown);
        } catch (IllegalStateException e) {
            // The server is already stopping, and its thread will record any failure.
        }
        awaitEnd();
        Throwable unreported = failure;
        failure = null;
        if (unreported != null) {
            throw failed(
                    "Olivine is closed, but its latest writes may not be on the disk", unreported);
        }
    }

    private boolean shutDown() {
        try {
            server.shutDown(Saving.AS_CONFIGURED, false, true);
            return true;
        } catch (IOException e) {
            throw new AssertionError("a forced shutdown does not fail", e);
        }
    }

    private void run(Opener opener) {
        Throwable fault = null;
        try (Server running = opener.open()) {
            running.serve();
            opened.complete(running);
            running.awaitStopRequest();
        } catch (IOException | RuntimeException | Error e) {
            fault = e;
        }
        if (fault != null && !opened.completeExceptionally(fault)) {
            // Log it too, because after a SHUTDOWN the application may never call close().
            LOG.error("Olivine did not close cleanly", new RedactedFault(fault));
            failure = fault;
        }
    }

    private void awaitEnd() {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private static OlivineException failed(String what, @Nullable Throwable cause) {
        return new OlivineException(what + ": " + describe(cause), cause);
    }

    private static String describe(@Nullable Throwable cause) {
        return cause instanceof IOException known
                ? DataException.describe(known)
                : String.valueOf(cause);
    }
}
