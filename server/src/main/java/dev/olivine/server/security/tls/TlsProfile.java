package dev.olivine.server.security.tls;

import static dev.olivine.server.config.SettingCatalog.TLS;

import dev.olivine.server.config.Settings;
import dev.olivine.server.config.TlsSettings.ClientAuth;

import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;

/**
 * An immutable, validated TLS configuration, built from the settings and files as they were at one
 * moment.
 */
final class TlsProfile {
    private static final String TLS_1_2 = "TLSv1.2";
    private static final String TLS_1_3 = "TLSv1.3";

    final TlsFileContents sources;
    private final TlsCredentials server;
    private final TlsCredentials client;
    private final SSLContext context;
    private final boolean resumesSessions;
    private final SSLParameters parameters = new SSLParameters();

    TlsProfile(Settings settings, TlsFileContents sources) throws TlsException {
        this.sources = sources;
        server = new TlsCredentials(settings, sources, TLS.server);
        boolean ownClient = sources.has(TLS.client.certFile()) || sources.has(TLS.client.keyFile());
        client = ownClient ? new TlsCredentials(settings, sources, TLS.client) : server;
        ClientAuth clientAuth = settings.get(TLS.authClients);
        if (server.trustsNobody()
                && (clientAuth != ClientAuth.NO || settings.get(TLS.replication))) {
            throw new TlsException(
                    TLS.caCertFile,
                    "it or tls-ca-cert-dir must be set, unless tls-auth-clients and"
                            + " tls-replication are both no");
        }

        context = server.newContext();
        resumesSessions = settings.get(TLS.sessionCaching);
        context.getServerSessionContext().setSessionCacheSize(settings.get(TLS.sessionCacheSize));
        context.getServerSessionContext().setSessionTimeout(settings.get(TLS.sessionCacheTimeout));
        List<String> protocols = protocols(settings.get(TLS.protocols));
        parameters.setProtocols(protocols.toArray(String[]::new));
        parameters.setCipherSuites(suites(settings, protocols).toArray(String[]::new));
        parameters.setUseCipherSuitesOrder(settings.get(TLS.preferServerCiphers));
        if (clientAuth == ClientAuth.YES) {
            parameters.setNeedClientAuth(true);
        } else {
            parameters.setWantClientAuth(clientAuth == ClientAuth.OPTIONAL);
        }
    }

    SSLEngine newServerEngine() {
        // The JDK always issues session tickets. To disable resumption, each connection gets a
        // context of its own, whose tickets no other context can read.
        SSLEngine engine = (resumesSessions ? context : server.newContext()).createSSLEngine();
        engine.setUseClientMode(false);
        engine.setSSLParameters(parameters);
        return engine;
    }

    /**
     * Wraps an accepted socket. The peer must present a certificate, whatever {@code
     * tls-auth-clients} says.
     */
    SSLSocket newServerSocket(Socket plain) throws IOException {
        SSLSocket socket = (SSLSocket) context.getSocketFactory().createSocket(plain, null, true);
        socket.setSSLParameters(parameters);
        socket.setNeedClientAuth(true);
        return socket;
    }

    SSLSocket newClientSocket(Socket plain, String host) throws IOException {
        SSLSocket socket =
                (SSLSocket)
                        client.newContext()
                                .getSocketFactory()
                                .createSocket(plain, host, plain.getPort(), true);
        socket.setEnabledProtocols(parameters.getProtocols());
        socket.setEnabledCipherSuites(parameters.getCipherSuites());
        return socket;
    }

    private static List<String> protocols(String setting) throws TlsException {
        List<String> words = List.of(setting.toLowerCase(Locale.ROOT).strip().split(" +", -1));
        List<String> chosen =
                Stream.of(TLS_1_3, TLS_1_2)
                        .filter(
                                p ->
                                        setting.isEmpty()
                                                || words.contains(p.toLowerCase(Locale.ROOT)))
                        .toList();
        if (chosen.isEmpty()
                || !words.stream().allMatch(word -> word.matches("|tlsv1(\\.[123])?"))) {
            throw new TlsException(TLS.protocols, "it must list TLSv1.2, TLSv1.3 or both");
        }
        return chosen;
    }

    private List<String> suites(Settings settings, List<String> protocols) throws TlsException {
        List<String> enabled = List.of(context.getDefaultSSLParameters().getCipherSuites());
        List<String> suites = new ArrayList<>();
        if (protocols.contains(TLS_1_3)
                && !suites.addAll(CipherSuites.forTls13(settings.get(TLS.ciphersuites), enabled))) {
            throw new TlsException(TLS.ciphersuites, "it names no suite that Java enables");
        }
        try {
            if (protocols.contains(TLS_1_2)
                    && !suites.addAll(CipherSuites.forTls12(settings.get(TLS.ciphers), enabled))) {
                throw new TlsException(TLS.ciphers, "it leaves no suite that Java enables");
            }
        } catch (GeneralSecurityException e) {
            throw new TlsException(TLS.ciphers, String.valueOf(e.getMessage()));
        }
        return suites;
    }
}
