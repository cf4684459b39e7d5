package dev.olivine.server.config;

import dev.olivine.server.config.value.SettingsException;

import java.util.List;

/**
 * A part of the server that validates a CONFIG SET and then applies it. Every listener is prepared
 * before any change is applied, so a refusal changes nothing.
 */
public interface SettingsListener {
    /**
     * Does everything that can fail, without changing any state.
     *
     * @param wanted the settings as they will be after the change
     * @param named the settings that the request names, whether or not their values change
     * @return the action that applies the change, which must not fail
     */
    Runnable prepare(Settings wanted, List<Setting<?>> named) throws SettingsException;
}
