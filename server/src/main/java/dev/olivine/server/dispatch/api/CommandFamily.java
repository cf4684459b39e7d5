package dev.olivine.server.dispatch.api;

import java.util.List;

/**
 * Commands that belong together.
 *
 * @param group Redis's name for them in COMMAND DOCS
 */
public record CommandFamily(String group, List<Command> commands) {
    public CommandFamily(String group, Command... commands) {
        this(group, List.of(commands));
    }
}
