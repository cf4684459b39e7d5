package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import dev.olivine.server.config.value.LogLevel;
import dev.olivine.server.config.value.SettingType;

import java.util.List;

/** The part of the {@link SettingCatalog} that is about the server's log. */
public final class LogSettings {
    /** The layout of a line. All but {@code PLAIN} are Valkey's. */
    public enum LogFormat {
        PLAIN,
        LEGACY,
        LOGFMT,
        JSON
    }

    /** How a line gives its time. */
    public enum TimestampFormat {
        AUTO,
        LEGACY,
        ISO8601,
        MILLISECONDS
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

    public final Setting<LogLevel> level =
            SettingCatalog.declare(
                    "loglevel",
                    SettingType.choice(List.of(LogLevel.values())),
                    LogLevel.NOTICE,
                    CHANGEABLE,
                    "How much the server logs.");
    public final Setting<String> file =
            SettingCatalog.declare(
                    "logfile",
                    SettingType.pathOrEmpty(),
                    "",
                    IMMUTABLE,
                    "Where the server logs. Empty is standard output.");
    public final Setting<LogFormat> format =
            SettingCatalog.declare(
                    "log-format",
                    SettingType.choice(List.of(LogFormat.values())),
                    LogFormat.PLAIN,
                    CHANGEABLE,
                    "The [layout of a line](../operate/monitoring.md#the-servers-log). All but"
                            + " `plain` are Valkey's.");
    public final Setting<TimestampFormat> timestampFormat =
            SettingCatalog.declare(
                    "log-timestamp-format",
                    SettingType.choice(List.of(TimestampFormat.values())),
                    TimestampFormat.AUTO,
                    CHANGEABLE,
                    "How a line gives its time. `auto` is `iso8601` in a `plain` line, and"
                            + " otherwise `legacy`.");
    public final Setting<Boolean> hidesUserData =
            SettingCatalog.declare(
                    "hide-user-data-from-log",
                    SettingType.yesOrNo(),
                    true,
                    CHANGEABLE,
                    "Keeps keys and arguments out of [the log](../operate/security.md#the-log).");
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

    LogSettings() {}
}
