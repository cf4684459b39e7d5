package dev.olivine.server.dispatch.runner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestBuilder;
import dev.olivine.server.config.CommandRename;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandTable;
import dev.olivine.server.dispatch.api.ServerCall;

import java.util.List;
import java.util.function.Consumer;

/**
 * Applies {@code rename-command} to the table that clients and scripts use.
 *
 * <p>The log, a primary's stream and a cluster's followers run on tables of their own, which keep
 * the usual names. A request is usually logged as it came, so the body of a renamed write runs on a
 * copy that has the command's own name. No other command pays for this.
 */
public final class CommandRenamer {
    private CommandRenamer() {}

    /** Applies the lines in order, so a line sees the names that earlier ones have given. */
    public static void apply(List<CommandRename> renames, CommandTable table)
            throws SettingsException {
        if (renames.isEmpty()) {
            return;
        }
        for (CommandRename rename : renames) {
            CommandTable.Node node = table.calledAs(rename.from());
            if (node == null && isOnlyOfPeers(rename.from(), table)) {
                continue;
            } else if (node == null || node.command().isSubcommand()) {
                throw new SettingsException(
                        rename.place(),
                        "rename-command names no command, or one that an earlier line has renamed");
            } else if (!rename.to().equals(rename.from()) && table.calledAs(rename.to()) != null) {
                throw new SettingsException(
                        rename.place(), "rename-command gives a name that another command has");
            }
            table.rename(node, rename.to());
        }
        for (CommandTable.Node node : table.topLevel()) {
            Command command = node.command();
            if (isRenamed(command, table)) {
                logUnder(command.name(), command);
                node.children().forEach(child -> logUnder(command.name(), child.command()));
            } else if (!command.counterparts().isEmpty()
                    && command.counterparts().stream().allMatch(other -> isRenamed(other, table))) {
                // A file from Redis that hides both flushes cannot know that DELPREFIX does the
                // same.
                table.rename(node, "");
            }
        }
    }

    /** A peer's file may hide a command that Olivine lacks, and then there is nothing to hide. */
    private static boolean isOnlyOfPeers(String name, CommandTable table) {
        return name.matches("[a-z-]+")
                && table.named(name) == null
                && new CommandRuleNames(table).knows(name);
    }

    private static boolean isRenamed(Command command, CommandTable table) {
        return !table.wordFor(command.name()).equals(command.name());
    }

    private static void logUnder(String name, Command command) {
        if (command.needs().writes()) {
            byte[] word = name.getBytes(ISO_8859_1);
            command.redefine(body -> call -> runAs(word, body, call));
            command.markCopiesRequest();
        }
    }

    private static void runAs(byte[] name, Consumer<ServerCall> body, ServerCall call) {
        Request given = call.request();
        int database = call.session().database();
        // A transaction holds all its copies at once, so it reserved each as it was queued.
        int copyBytes = call.inTransaction() && !call.inScript() ? 0 : given.size();
        if (copyBytes > 0 && !call.session().allowance().reserve(copyBytes)) {
            throw new CommandException(
                    "OOM not enough memory to copy the request of a renamed command");
        }
        try {
            Request copy = withName(name, given);
            call.replaceRequest(copy);
            body.accept(call);
            call.effects().endWriteAs(database, copy);
        } finally {
            call.replaceRequest(given);
            call.session().allowance().release(copyBytes);
        }
    }

    /** Returns a copy of a request with another first word. */
    static Request withName(byte[] name, Request request) {
        int wordBytes = RequestBuilder.sizeOf(name.length);
        for (int i = 1; i < request.count(); i++) {
            wordBytes += RequestBuilder.sizeOf(request.length(i));
        }
        RequestBuilder copy = new RequestBuilder(request.count(), wordBytes);
        copy.add(name);
        for (int i = 1; i < request.count(); i++) {
            int length = request.length(i);
            System.arraycopy(
                    request.data(), request.offset(i), copy.data(), copy.add(length), length);
        }
        return copy.build();
    }
}
