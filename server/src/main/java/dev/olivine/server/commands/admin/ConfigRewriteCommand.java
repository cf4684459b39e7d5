package dev.olivine.server.commands.admin;

import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandTip.ALL_SUCCEED;
import static dev.olivine.server.dispatch.api.CommandTip.TO_ALL_NODES;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.SettingsFileRewrite;
import dev.olivine.server.config.value.SettingsException;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.storage.Bytes;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** CONFIG REWRITE, which saves the current settings to the configuration file. */
public final class ConfigRewriteCommand {
    private static final Logger LOG = LoggerFactory.getLogger(ConfigRewriteCommand.class);

    private final Settings settings;
    private final Supplier<Map<String, List<String>>> directives;

    /**
     * Creates the command. {@code directives} supplies the file's lines that are not settings, in
     * the form that {@link SettingsFileRewrite} takes.
     */
    public ConfigRewriteCommand(Settings settings, Supplier<Map<String, List<String>>> directives) {
        this.settings = settings;
        this.directives = directives;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "server",
                control("config|rewrite")
                        .arity(2)
                        .admin()
                        .evenWhileLoading()
                        .tips(TO_ALL_NODES, ALL_SUCCEED)
                        .summary("Writes the settings to the file that the server started with.")
                        .differs(
                                "Only [what"
                                        + " differs](settings.md#keeping-changed-settings)"
                                        + " is written.")
                        .runs(this::rewrite));
    }

    private synchronized void rewrite(Call call) {
        Path file = settings.file();
        if (file == null) {
            throw CommandException.error("The server is running without a config file");
        }
        try {
            SettingsFileRewrite.rewrite(file, settings, directives.get());
        } catch (IOException e) {
            throw failure(DataException.describe(e));
        } catch (SettingsException e) {
            throw failure(String.valueOf(e.getMessage()));
        }
        LOG.info("CONFIG REWRITE has brought {} up to date", file);
        call.reply().ok();
    }

    private static CommandException failure(String cause) {
        LOG.warn("CONFIG REWRITE failed: {}", cause);
        return CommandException.error("Rewriting config file: " + Bytes.of(cause.getBytes(UTF_8)));
    }
}
