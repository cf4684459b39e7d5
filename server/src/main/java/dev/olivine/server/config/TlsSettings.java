package dev.olivine.server.config;

import static dev.olivine.server.config.Setting.Access.CHANGEABLE;
import static dev.olivine.server.config.Setting.Access.IMMUTABLE;

import dev.olivine.server.config.value.SettingType;

import java.util.List;

/** The part of the {@link SettingCatalog} that is about TLS. */
public final class TlsSettings {
    /** Whether a client must show a certificate. */
    public enum ClientAuth {
        NO,
        YES,
        OPTIONAL
    }

    /** A certificate and its key. */
    public record TlsIdentity(
            Setting<String> certFile, Setting<String> keyFile, Setting<String> keyFilePass) {}

    public final Setting<Integer> port =
            SettingCatalog.declare(
                    "tls-port",
                    SettingType.integer(0, 65535),
                    0,
                    IMMUTABLE,
                    "The port for [TLS](../operate/security.md#tls). 0 is none.");
    public final Setting<Boolean> replication =
            changeable(
                    "tls-replication",
                    SettingType.yesOrNo(),
                    false,
                    "Connects to a primary by TLS.");
    public final Setting<Boolean> cluster =
            SettingCatalog.declare(
                    "tls-cluster",
                    SettingType.yesOrNo(),
                    false,
                    IMMUTABLE,
                    "Connects the nodes of a [cluster](../operate/cluster.md#security) by TLS, with"
                        + " a certificate at both ends. They also do if `cluster-nodes` lists TLS"
                        + " ports. MIGRATE then uses TLS too.");
    public final TlsIdentity server =
            identity("tls-", "The server's certificate and then its issuers, in PEM.");
    public final TlsIdentity client =
            identity(
                    "tls-client-",
                    "The certificate for connections to other servers. Empty is the server's own.");
    public final Setting<String> caCertFile =
            path("tls-ca-cert-file", "The authorities that clients and primaries are checked by.");
    public final Setting<String> caCertDir =
            path("tls-ca-cert-dir", "A directory of more such files.");
    public final Setting<ClientAuth> authClients =
            changeable(
                    "tls-auth-clients",
                    SettingType.choice(List.of(ClientAuth.values())),
                    ClientAuth.YES,
                    "Whether a client must show a certificate. `optional` checks one if it does.");
    public final Setting<String> protocols =
            changeable(
                    "tls-protocols",
                    SettingType.words(),
                    "",
                    "`TLSv1.2` or `TLSv1.3`. Empty is both.");
    public final Setting<String> ciphers =
            changeable(
                    "tls-ciphers",
                    SettingType.text(),
                    "",
                    "The suites of TLS 1.2, in OpenSSL's notation. Empty is all that Java"
                            + " enables.");
    public final Setting<String> ciphersuites =
            changeable(
                    "tls-ciphersuites",
                    SettingType.text(),
                    "",
                    "The suites of TLS 1.3, with colons between. Empty is all.");
    public final Setting<Boolean> preferServerCiphers =
            changeable(
                    "tls-prefer-server-ciphers",
                    SettingType.yesOrNo(),
                    false,
                    "Picks a suite in the server's order, not the client's.");
    public final Setting<Boolean> sessionCaching =
            changeable(
                    "tls-session-caching",
                    SettingType.yesOrNo(),
                    true,
                    "Lets a client resume a session with a shorter handshake.");
    public final Setting<Integer> sessionCacheSize =
            count("tls-session-cache-size", 20_480, "How many sessions are kept. 0 is no limit.");
    public final Setting<Integer> sessionCacheTimeout =
            count("tls-session-cache-timeout", 300, "Seconds for which a session can be resumed.");
    public final Setting<Integer> autoReloadInterval =
            count(
                    "tls-auto-reload-interval",
                    0,
                    "Seconds between looks for changed certificate files. 0 is never.");

    TlsSettings() {}

    /** The settings that name a file or a directory. */
    public List<Setting<String>> paths() {
        return List.of(
                server.certFile(),
                server.keyFile(),
                client.certFile(),
                client.keyFile(),
                caCertFile,
                caCertDir);
    }

    private static TlsIdentity identity(String prefix, String doc) {
        return new TlsIdentity(
                path(prefix + "cert-file", doc),
                path(prefix + "key-file", "That certificate's private key, in PEM."),
                changeable(
                        prefix + "key-file-pass",
                        SettingType.password(),
                        "",
                        "That key's password."));
    }

    private static Setting<String> path(String name, String doc) {
        return changeable(name, SettingType.pathOrEmpty(), "", doc);
    }

    private static Setting<Integer> count(String name, int defaultValue, String doc) {
        return changeable(name, SettingType.integer(0, Integer.MAX_VALUE), defaultValue, doc);
    }

    private static <T> Setting<T> changeable(
            String name, SettingType<T> type, T defaultValue, String doc) {
        return SettingCatalog.declare(name, type, defaultValue, CHANGEABLE, doc);
    }
}
