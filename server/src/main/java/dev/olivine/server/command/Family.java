package dev.olivine.server.command;

import java.util.List;

/**
 * Commands that belong together.
 *
 * @param group Redis's name for them in COMMAND DOCS
 */
public record Family(String group, List<Command> commands) {
    public Family(String group, Command... commands) {
        this(group, List.of(commands));
    }
}
