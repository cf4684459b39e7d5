package dev.olivine.server.commands.debug;

import dev.olivine.server.dispatch.api.ServerCall;

import java.util.function.Consumer;

/**
 * One subcommand of DEBUG. Its body finds the cursor after its name.
 *
 * @param usage its name in capitals, and then its arguments as DEBUG HELP shows them
 */
public record DebugSubcommand(
        String usage,
        int minArguments,
        int maxArguments,
        ShardUse shards,
        String summary,
        Consumer<ServerCall> body) {

    /** What a subcommand needs of the shards. */
    public enum ShardUse {
        /** It touches no key. */
        NONE,
        /** It runs with every shard locked. */
        LOCKED,
        /** It locks shards or waits by itself, and so is refused inside a transaction. */
        UNLOCKED
    }

    String name() {
        int space = usage.indexOf(' ');
        return space < 0 ? usage : usage.substring(0, space);
    }

    boolean accepts(int arguments) {
        return arguments >= minArguments && arguments <= maxArguments;
    }
}
