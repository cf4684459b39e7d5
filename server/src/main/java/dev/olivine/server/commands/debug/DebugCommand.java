package dev.olivine.server.commands.debug;

import static dev.olivine.server.dispatch.api.Command.control;

import dev.olivine.protocol.Request;
import dev.olivine.server.commands.debug.DebugSubcommand.ShardUse;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.session.ClientSession;

import org.jspecify.annotations.Nullable;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * DEBUG: decides who may use it, and finds the subcommand.
 *
 * <p>As in the peers it is one command to ACL rules, statistics and COMMAND, and so its subcommands
 * are not in the command table.
 */
public final class DebugCommand {
    private static final String NOT_ALLOWED =
            "DEBUG command not allowed. If the enable-debug-command option is set to \"local\","
                    + " you can run it from a local connection, otherwise you need to set this"
                    + " option in the configuration file, and then restart the server.";
    private static final int QUOTED_BYTES = 128;

    // These subcommands of the peers are refused with their reason.
    private static final Set<String> HARMFUL =
            Set.of("ASSERT", "CRASH-AND-RECOVER", "LEAK", "OOM", "PANIC", "RESTART", "SEGFAULT");
    private static final Set<String> OF_PEER_INTERNALS =
            Set.of(
                    "CLIENT-EVICTION",
                    "DICT-RESIZING",
                    "HTSTATS",
                    "HTSTATS-KEY",
                    "LISTPACK",
                    "MALLCTL",
                    "MALLCTL-STR",
                    "PAUSE-AFTER-FORK",
                    "PAUSE-CRON",
                    "QUICKLIST",
                    "QUICKLIST-PACKED-THRESHOLD",
                    "REPLYBUFFER",
                    "SDSLEN",
                    "STRUCTSIZE");

    private final Settings settings;
    private final List<DebugSubcommand> subcommands;

    public DebugCommand(Settings settings, List<DebugSubcommand> subcommands) {
        this.settings = settings;
        this.subcommands =
                subcommands.stream().sorted(Comparator.comparing(DebugSubcommand::name)).toList();
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("debug subcommand [argument...]")
                        .minArity(2)
                        .admin()
                        .evenWhileLoading()
                        .locksEveryShardIf(this::locksEveryShard)
                        .summary("Inspects or disturbs the server, for tests.")
                        .differs(
                                "It needs `enable-debug-command`, and has [some of the"
                                        + " subcommands](debug.md).")
                        .runsWithServer(this::run));
    }

    private boolean locksEveryShard(Request request) {
        DebugSubcommand subcommand = find(request);
        return subcommand != null && subcommand.shards() == ShardUse.LOCKED;
    }

    private void run(ServerCall call) {
        Request request = call.request();
        DebugSubcommand subcommand = find(request);
        if (!isAllowed(call.session())) {
            throw CommandException.error(NOT_ALLOWED);
        } else if (request.count() == 2 && request.is(1, "HELP")) {
            help(call);
        } else if (subcommand == null) {
            throw unknown(request.text(1, QUOTED_BYTES));
        } else if (subcommand.shards() == ShardUse.UNLOCKED && call.inTransaction()) {
            throw CommandException.error(
                    "DEBUG " + subcommand.name() + " is not allowed inside a transaction");
        } else {
            call.seek(2);
            subcommand.body().accept(call);
        }
    }

    private static CommandException unknown(String word) {
        String name = word.toUpperCase(Locale.ROOT);
        if (HARMFUL.contains(name)) {
            return CommandException.error(
                    "DEBUG " + name + " is not supported: it would end or harm the process");
        } else if (OF_PEER_INTERNALS.contains(name)) {
            return CommandException.error(
                    "DEBUG "
                            + name
                            + " is not supported: Olivine lacks the internals that it is about");
        }
        return CommandException.error(
                "unknown subcommand or wrong number of arguments for '%s'. Try DEBUG HELP."
                        .formatted(word));
    }

    private @Nullable DebugSubcommand find(Request request) {
        for (DebugSubcommand subcommand : subcommands) {
            if (subcommand.accepts(request.count() - 2) && request.is(1, subcommand.name())) {
                return subcommand;
            }
        }
        return null;
    }

    private boolean isAllowed(ClientSession session) {
        return switch (settings.get(SettingCatalog.ENABLE_DEBUG_COMMAND)) {
            case NO -> false;
            case YES -> true;
            case LOCAL -> !session.isRemote();
        };
    }

    private void help(ServerCall call) {
        call.reply().array(1 + 2 * subcommands.size());
        call.reply().status("DEBUG <subcommand> [<arg> ...]. Subcommands are:");
        for (DebugSubcommand subcommand : subcommands) {
            call.reply().status(subcommand.usage());
            call.reply().status("    " + subcommand.summary());
        }
    }
}
