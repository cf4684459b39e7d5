package dev.olivine.server.tls;

import dev.olivine.server.settings.Setting;
import dev.olivine.server.settings.Settings;
import dev.olivine.server.settings.SettingsException;

import java.io.IOException;

/** A TLS setting, or the file that it names, cannot be used. */
final class TlsException extends IOException {
    private final Setting<?> setting;
    private final String reason;

    TlsException(Setting<?> setting, String reason) {
        super("Cannot use " + setting.name() + ": " + reason);
        this.setting = setting;
        this.reason = reason;
    }

    SettingsException asRefusal() {
        return Settings.refusal(setting, reason);
    }
}
