package dev.olivine.server.settings;

/** A setting that cannot be used. The message is complete, and fit for a user or a client. */
public final class SettingsException extends Exception {
    SettingsException(String message) {
        super(message);
    }

    /** A problem at a place, which is a file with its line, or a flag. */
    public SettingsException(String place, String problem) {
        super(place + ": " + problem);
    }
}
