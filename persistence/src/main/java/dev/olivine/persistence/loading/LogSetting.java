package dev.olivine.persistence.loading;

/** Whether a server starts with its log on. */
public enum LogSetting {
    ON,
    OFF,
    /** Off, unless the directory holds a log. */
    ON_IF_PRESENT
}
