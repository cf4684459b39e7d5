package dev.olivine.server.dispatch.api;

import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** The HELP subcommand of a container, made from the declarations of the others. */
public final class HelpCommand {
    private HelpCommand() {}

    public static Command of(CommandTable table, String container, AclCategory... categories) {
        return Command.control(container + "|help")
                .arity(2)
                .evenWhileLoading()
                .in(categories)
                .summary("Lists the subcommands.")
                .runs(call -> help(call, Objects.requireNonNull(table.named(container))));
    }

    private static void help(Call call, CommandTable.Node container) {
        List<CommandTable.Node> children = container.children();
        call.reply().array(1 + 2 * children.size());
        call.reply().status(upper(container) + " <subcommand> [<arg> ...]. Subcommands are:");
        for (CommandTable.Node child : children) {
            call.reply().status((upper(child) + " " + child.command().arguments()).strip());
            call.reply().status("    " + child.command().summary());
        }
    }

    private static String upper(CommandTable.Node node) {
        return node.word().toUpperCase(Locale.ROOT);
    }
}
