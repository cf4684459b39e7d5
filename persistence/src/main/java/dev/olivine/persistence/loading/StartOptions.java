package dev.olivine.persistence.loading;

/**
 * The settings that count only as a directory is opened.
 *
 * @param allowTornTail false to refuse a log whose last write is torn
 */
public record StartOptions(LogSetting log, boolean allowTornTail) {}
