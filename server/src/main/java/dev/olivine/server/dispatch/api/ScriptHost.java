package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Request;

/**
 * Runs a script's commands in the script's unit, with the checks and the path of its client's own.
 */
public interface ScriptHost {
    /** What a script forbids, beyond what its client is forbidden. */
    interface ScriptRules {
        /** Throws a {@link CommandException} to refuse. */
        void admit(Command command, Request request);
    }

    /** Throws if the log takes no write, or for a write that adds data, if there is no room. */
    void requireWritable(boolean grows);

    /** Throws on a replica that refuses to serve stale data. */
    void requireFresh();

    /** Returns whether the client's user may make a request. */
    boolean permits(Command command, Request request);

    /** Checks a request and runs it. Either way it adds one reply. */
    void run(Request request, ScriptRules rules);

    /** Adds an error to the reply, and counts it. */
    void fail(String error);
}
