package dev.olivine.server.config;

import java.util.Set;

/** A part of the server that must agree to a CONFIG SET, and then act on it. */
public interface SettingsListener {
    /**
     * Does all that can fail, and changes nothing yet.
     *
     * @param named the settings that the request names, changed or not
     * @return what puts the change into effect
     */
    Runnable prepare(Settings wanted, Set<Setting<?>> named) throws SettingsException;
}
