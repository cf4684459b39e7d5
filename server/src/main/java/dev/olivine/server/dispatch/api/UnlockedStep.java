package dev.olivine.server.dispatch.api;

/**
 * Slow work between two units of one request. The command's body asks for it and gives no reply.
 * Once the log has all that the body saw, the work runs with no shard locked. Then the command is
 * run again, and finds this in its call.
 */
public interface UnlockedStep extends AutoCloseable {
    void run();

    /** Comes last, with no shard locked, even if the second unit was refused. */
    @Override
    void close();
}
