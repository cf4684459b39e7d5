package dev.olivine.server.config.file;

import dev.olivine.server.config.Directive;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.SettingsException;

import java.util.List;
import java.util.Map;

/**
 * Reads settings from a map, as the embedded API supplies them, under the same rules as
 * command-line flags.
 */
public final class NamedValues {
    private NamedValues() {}

    /**
     * Returns the defaults overridden by {@code values}.
     *
     * @param place where the values came from; error messages begin with it
     */
    public static Settings parse(String place, Map<String, String> values)
            throws SettingsException {
        SettingsBuilder builder = new SettingsBuilder();
        for (Map.Entry<String, String> value : values.entrySet()) {
            builder.apply(new Directive(place, value.getKey(), List.of(value.getValue())));
        }
        return builder.finish(null);
    }
}
