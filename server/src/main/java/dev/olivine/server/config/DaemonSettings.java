package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import dev.olivine.server.config.value.OomScores;
import dev.olivine.server.config.value.SettingType;
import dev.olivine.server.config.value.ShutdownOption;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;

/** The part of the {@link SettingCatalog} that is about the process and what manages it. */
public final class DaemonSettings {
    /** Which service manager is told of the server's state. */
    public enum Supervisor {
        NO,
        SYSTEMD,
        AUTO
    }

    /** What {@code oom-score-adj-values} are measured from. {@code YES} is {@code RELATIVE}. */
    public enum OomAdjustment {
        NO,
        YES,
        RELATIVE,
        ABSOLUTE
    }

    public final Setting<Boolean> daemonize =
            SettingCatalog.declare(
                    "daemonize",
                    SettingType.yesOrNo(),
                    false,
                    IMMUTABLE,
                    "Runs [in the background](../start/installing.md#in-the-background), unless"
                            + " systemd supervises the server.");
    public final Setting<Supervisor> supervised =
            SettingCatalog.declare(
                    "supervised",
                    SettingType.choice(List.of(Supervisor.values())),
                    Supervisor.NO,
                    IMMUTABLE,
                    "Tells [systemd](../start/installing.md#as-a-systemd-service) when the server"
                            + " is ready. `auto` does not warn if systemd is not listening.");
    public final Setting<Set<ShutdownOption>> onSigterm = onSignal("SIGTERM");
    public final Setting<Set<ShutdownOption>> onSigint = onSignal("SIGINT");
    public final Setting<OomAdjustment> oomAdjustment =
            SettingCatalog.declare(
                    "oom-score-adj",
                    SettingType.choice(List.of(OomAdjustment.values())),
                    OomAdjustment.NO,
                    CHANGEABLE,
                    "Sets the score by which Linux picks a process to kill for memory. `yes` and"
                            + " `relative` add to the score that the server started with.");
    public final Setting<OomScores> oomScores =
            SettingCatalog.declare(
                    "oom-score-adj-values",
                    OomScores.TYPE,
                    new OomScores(0, 200, 800),
                    CHANGEABLE,
                    "That score for a primary, a replica and a fork, of which Olivine makes none.");

    DaemonSettings() {}

    /**
     * Returns where systemd is to be told of the server's state, or "" if it does not supervise.
     */
    public String notifySocket(Settings settings) {
        return settings.get(supervised) == Supervisor.NO
                ? ""
                : Objects.requireNonNullElse(System.getenv("NOTIFY_SOCKET"), "");
    }

    /** The settings of which any value but the default asks for what only the daemon can do. */
    public List<Setting<?>> switches() {
        LogSettings log = SettingCatalog.LOGGING;
        return List.of(
                daemonize,
                supervised,
                onSigterm,
                onSigint,
                oomAdjustment,
                log.format,
                log.timestampFormat,
                log.syslogEnabled);
    }

    private static Setting<Set<ShutdownOption>> onSignal(String signal) {
        return SettingCatalog.declare(
                "shutdown-on-" + signal.toLowerCase(Locale.ROOT),
                ShutdownOption.TYPE,
                Set.of(),
                CHANGEABLE,
                "The options of SHUTDOWN that " + signal + " stands for.");
    }
}
