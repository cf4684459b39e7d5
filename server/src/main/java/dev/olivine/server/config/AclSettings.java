package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import dev.olivine.server.config.value.SettingType;

import java.util.List;

/** The part of the {@link SettingCatalog} that is about ACL users. */
public final class AclSettings {
    /** The channel permissions that a new user starts with. */
    public enum Channels {
        ALLCHANNELS,
        RESETCHANNELS
    }

    /** The field of a client's certificate that names its user. */
    public enum CertificateField {
        CN,
        URI,
        OFF
    }

    public final Setting<String> file =
            SettingCatalog.declare(
                    "aclfile",
                    SettingType.pathOrEmpty(),
                    "",
                    IMMUTABLE,
                    "A file of [users](../operate/security.md#users), for the start, ACL LOAD and"
                            + " ACL SAVE.");
    public final Setting<Channels> pubsubDefault =
            SettingCatalog.declare(
                    "acl-pubsub-default",
                    SettingType.choice(List.of(Channels.values())),
                    Channels.RESETCHANNELS,
                    CHANGEABLE,
                    "Whether a new user has every channel or none.");
    public final Setting<Integer> logMaxLength =
            SettingCatalog.declare(
                    "acllog-max-len",
                    SettingType.integer(0, Long.MAX_VALUE),
                    128,
                    CHANGEABLE,
                    "How many denials ACL LOG keeps.");
    public final Setting<CertificateField> certificateField =
            SettingCatalog.declare(
                    "tls-auth-clients-user",
                    SettingType.choice(List.of(CertificateField.values())),
                    CertificateField.OFF,
                    CHANGEABLE,
                    "Logs a client in as the user that this field of its certificate names.");

    AclSettings() {}
}
