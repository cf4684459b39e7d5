package dev.olivine.server.dispatch.api;

import org.jspecify.annotations.Nullable;

import java.util.List;

/**
 * Commands that belong together.
 *
 * @param group Redis's name for them in COMMAND DOCS
 * @param module the module that has them in Redis, or null if the server itself does
 */
public record CommandFamily(String group, List<Command> commands, @Nullable RedisModule module) {
    /** What MODULE LIST, HELLO and INFO report. A version of 8.2.1 is written 80201. */
    public record RedisModule(String name, int version) {}

    public CommandFamily(String group, List<Command> commands) {
        this(group, commands, null);
    }

    public CommandFamily(String group, Command... commands) {
        this(group, List.of(commands));
    }

    /** Returns these commands as those of the module that clients look for before they use them. */
    public CommandFamily inModule(String name, int version) {
        return new CommandFamily(group, commands, new RedisModule(name, version));
    }
}
