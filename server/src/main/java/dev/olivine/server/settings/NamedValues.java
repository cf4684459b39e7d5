package dev.olivine.server.settings;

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
        Draft draft = new Draft();
        for (Map.Entry<String, String> value : values.entrySet()) {
            draft.apply(new Directive(place, value.getKey(), List.of(value.getValue())));
        }
        return draft.finish(null);
    }
}
