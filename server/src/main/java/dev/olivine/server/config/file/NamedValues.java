package dev.olivine.server.config.file;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.SettingsException;

import java.util.List;
import java.util.Map;

/** Reads settings that a program gives by name, under the rules for the daemon's flags. */
public final class NamedValues {
    private NamedValues() {}

    /**
     * Lays values over the defaults.
     *
     * @param place where they came from, for the start of an error's message
     */
    public static Settings parse(String place, Map<String, String> values)
            throws SettingsException {
        SettingsBuilder draft = new SettingsBuilder();
        for (Map.Entry<String, String> value : values.entrySet()) {
            draft.apply(new Directive(place, value.getKey(), List.of(value.getValue())));
        }
        return draft.finish(null);
    }
}
