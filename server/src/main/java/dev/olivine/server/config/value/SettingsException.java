package dev.olivine.server.config.value;

/**
 * Thrown when a setting cannot be used. The message can be shown to a user or a client as it is.
 */
public final class SettingsException extends Exception {
    public SettingsException(String message) {
        super(message);
    }

    /** Reports a problem at {@code place}, which is a file and line or a command-line flag. */
    public SettingsException(String place, String problem) {
        super(place + ": " + problem);
    }
}
