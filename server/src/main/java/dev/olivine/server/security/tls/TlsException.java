package dev.olivine.server.security.tls;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.SettingsException;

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
