package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_ASYNC_LOADING;
import static dev.olivine.server.dispatch.api.CommandFlag.NO_MULTI;
import static dev.olivine.server.dispatch.api.CommandTip.NONDETERMINISTIC;

import dev.olivine.persistence.Persistence;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.disk.NoDisk;
import dev.olivine.server.commands.admin.ServerLifecycle.Saving;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;

import java.io.IOException;

/** The commands that save, rewrite and shut down. */
public final class PersistenceCommands {
    private final Persistence persistence;
    private final ServerLifecycle lifecycle;

    public PersistenceCommands(Persistence persistence, ServerLifecycle lifecycle) {
        this.persistence = persistence;
        this.lifecycle = lifecycle;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("save")
                        .admin()
                        .flags(NO_ASYNC_LOADING, NO_MULTI)
                        .summary("Writes a snapshot, and replies when it is on disk.")
                        .differs("Only the caller waits.")
                        .runsWithServer(this::save),
                control("bgsave [SCHEDULE | CANCEL]")
                        .minArity(1)
                        .admin()
                        .flags(NO_ASYNC_LOADING)
                        .summary("Starts writing a snapshot, or cancels that.")
                        .differs("During a rewrite it is always scheduled, never refused.")
                        .runsWithServer(this::backgroundSave),
                control("lastsave")
                        .evenWhileLoading()
                        .fast()
                        .in(AclCategory.ADMIN, AclCategory.DANGEROUS)
                        .tips(NONDETERMINISTIC)
                        .summary("Returns the second at which a snapshot was last written.")
                        .runsWithServer(
                                call ->
                                        call.reply()
                                                .integer(
                                                        persistence.saves().savedAtMillis()
                                                                / 1000)),
                control("bgrewriteaof")
                        .admin()
                        .flags(NO_ASYNC_LOADING)
                        .summary("Starts replacing the log with a snapshot.")
                        .differs(
                                "An error with `appendonly no`, where it would leave a stale log"
                                        + " behind.")
                        .runsWithServer(this::startRewrite),
                control("shutdown [NOSAVE | SAVE] [NOW] [FORCE] [ABORT]")
                        .minArity(1)
                        .admin()
                        .evenWhileLoading()
                        .flags(NO_MULTI, ALLOW_BUSY)
                        .summary("Secures the data and stops the server.")
                        .differs(
                                "It waits for clients to take their replies, unless NOW is given."
                                        + " It cannot be aborted.")
                        .runsWithServer(this::shutDown));
    }

    private void save(ServerCall call) {
        requireDirectory();
        try {
            if (!persistence.saves().save()) {
                throw saveInProgress();
            }
        } catch (IOException e) {
            throw CommandException.error("Cannot save: " + DataException.describe(e));
        }
        call.reply().ok();
    }

    private void backgroundSave(ServerCall call) {
        if (call.remaining() == 1 && call.accept("CANCEL")) {
            cancelSave(call);
        } else {
            startSave(call);
        }
    }

    private void cancelSave(ServerCall call) {
        call.reply()
                .status(
                        switch (persistence.saves().cancel()) {
                            case SCHEDULED -> "Scheduled background saving cancelled";
                            case WRITING -> "Background saving cancelled";
                            case CANCELLED, OVER ->
                                    throw CommandException.error(
                                            "Background saving is currently not in progress or"
                                                    + " scheduled");
                        });
    }

    private void startSave(ServerCall call) {
        call.accept("SCHEDULE");
        call.expectEnd();
        requireDirectory();
        boolean later = call.inTransaction() || persistence.rewrites().job().isRequested();
        if (!persistence.saves().start(!later)) {
            throw saveInProgress();
        }
        call.reply().status("Background saving " + (later ? "scheduled" : "started"));
    }

    private void startRewrite(ServerCall call) {
        requireDirectory();
        boolean later = call.inTransaction() || persistence.saves().job().isRequested();
        if (!persistence.logStatus().enabled()) {
            throw CommandException.error(
                    "There is no append only file to rewrite. Use BGSAVE, or CONFIG SET appendonly"
                            + " yes");
        } else if (!persistence.rewrites().start()) {
            throw CommandException.error(
                    "Background append only file rewriting already in progress");
        }
        call.reply()
                .status(
                        "Background append only file rewriting "
                                + (later ? "scheduled" : "started"));
    }

    private void shutDown(ServerCall call) {
        Saving saving = Saving.AS_CONFIGURED;
        boolean now = false;
        boolean force = false;
        if (call.remaining() == 1 && call.accept("ABORT")) {
            throw CommandException.error("No shutdown in progress.");
        }
        while (call.hasNext()) {
            if (saving != Saving.NOSAVE && call.accept("SAVE")) {
                saving = Saving.SAVE;
            } else if (saving != Saving.SAVE && call.accept("NOSAVE")) {
                saving = Saving.NOSAVE;
            } else if (call.accept("NOW")) {
                now = true;
            } else if (call.accept("FORCE")) {
                force = true;
            } else {
                throw CommandException.syntax();
            }
        }
        if (saving == Saving.SAVE) {
            requireDirectory();
        }
        try {
            lifecycle.shutDown(saving, now, force);
        } catch (IOException e) {
            throw CommandException.error("Errors trying to SHUTDOWN. Check logs.");
        }
        call.session().closing().withServer();
    }

    private void requireDirectory() {
        if (!persistence.hasDirectory()) {
            throw CommandException.error(NoDisk.REASON);
        }
    }

    private static CommandException saveInProgress() {
        return CommandException.error("Background save already in progress");
    }
}
