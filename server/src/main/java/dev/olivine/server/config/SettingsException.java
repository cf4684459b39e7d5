package dev.olivine.server.config;

/** A setting that cannot be used. The message is complete, and fit for a user or a client. */
public final class SettingsException extends Exception {
    public SettingsException(String message) {
        super(message);
    }

    /** A problem at a place, which is a file with its line, or a flag. */
    public SettingsException(String place, String problem) {
        super(place + ": " + problem);
    }
}
