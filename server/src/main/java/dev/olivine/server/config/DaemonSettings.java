package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import dev.olivine.server.config.value.SettingType;

import java.util.List;
import java.util.Objects;

/** The part of the {@link SettingCatalog} that is about service managers and syslog. */
public final class DaemonSettings {
    /** Which service manager is told of the server's state. */
    public enum Supervisor {
        NO,
        SYSTEMD,
        AUTO
    }

    /** The facilities of syslog that Redis allows. */
    public enum SyslogFacility {
        USER,
        LOCAL0,
        LOCAL1,
        LOCAL2,
        LOCAL3,
        LOCAL4,
        LOCAL5,
        LOCAL6,
        LOCAL7;

        /** Returns its number in RFC 3164. */
        public int code() {
            return this == USER ? 1 : 16 + Integer.parseInt(name().substring("LOCAL".length()));
        }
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
    public final Setting<Boolean> syslogEnabled =
            SettingCatalog.declare(
                    "syslog-enabled",
                    SettingType.yesOrNo(),
                    false,
                    IMMUTABLE,
                    "Also logs to [syslog](../operate/monitoring.md#the-servers-log).");
    public final Setting<String> syslogIdent =
            SettingCatalog.declare(
                    "syslog-ident",
                    SettingType.text(),
                    "olivine",
                    IMMUTABLE,
                    "The program's name in syslog.");
    public final Setting<SyslogFacility> syslogFacility =
            SettingCatalog.declare(
                    "syslog-facility",
                    SettingType.choice(List.of(SyslogFacility.values())),
                    SyslogFacility.LOCAL0,
                    IMMUTABLE,
                    "The facility of its messages.");
    public final Setting<String> syslogSocket =
            SettingCatalog.declare(
                    "syslog-socket",
                    SettingType.pathOrEmpty(),
                    "/dev/log",
                    IMMUTABLE,
                    "The datagram socket that syslog listens on.");

    DaemonSettings() {}

    /**
     * Returns where systemd is to be told of the server's state, or "" if it does not supervise.
     */
    public String notifySocket(Settings settings) {
        return settings.get(supervised) == Supervisor.NO
                ? ""
                : Objects.requireNonNullElse(System.getenv("NOTIFY_SOCKET"), "");
    }

    /** The settings that turn on something which only the daemon can do. */
    public List<Setting<?>> switches() {
        return List.of(daemonize, supervised, syslogEnabled);
    }
}
