package dev.olivine.server.security.tls;

import static dev.olivine.server.config.SettingCatalog.TLS;

import dev.olivine.server.config.Setting;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.TlsSettings.TlsIdentity;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;

import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;

/**
 * The certificate chain and private key that one end of a connection presents, and the authorities
 * that it trusts.
 */
final class TlsCredentials {
    private static final char[] NO_PASSWORD = {};

    private final List<X509Certificate> authorities = new ArrayList<>();
    private final KeyManager[] keys;
    private final TrustManager[] trust;

    TlsCredentials(Settings settings, TlsFileContents sources, TlsIdentity identity)
            throws TlsException {
        for (Setting<String> setting : List.of(TLS.caCertFile, TLS.caCertDir)) {
            if (sources.has(setting)) {
                authorities.addAll(certificates(sources, setting));
            }
        }
        List<X509Certificate> chain = chain(certificates(sources, identity.certFile()));
        X509Certificate certificate = chain.getFirst();
        String keyText = sources.text(identity.keyFile());
        try {
            String password = settings.get(identity.keyFilePass());
            keys =
                    keyManagers(
                            PrivateKeys.read(keyText, password, certificate.getPublicKey()), chain);
            trust = trustManagers();
        } catch (GeneralSecurityException | IOException e) {
            throw new TlsException(identity.keyFile(), String.valueOf(e.getMessage()));
        }
    }

    boolean trustsNobody() {
        return authorities.isEmpty();
    }

    /** Returns a new context, which has its own session cache and ticket keys. */
    SSLContext newContext() {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys, trust, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has TLS", e);
        }
    }

    private static List<X509Certificate> certificates(
            TlsFileContents sources, Setting<String> setting) throws TlsException {
        try {
            List<X509Certificate> certificates = Pem.certificates(sources.text(setting));
            if (certificates.isEmpty()) {
                throw new TlsException(setting, "it has no certificate in PEM");
            }
            return certificates;
        } catch (GeneralSecurityException e) {
            throw new TlsException(setting, String.valueOf(e.getMessage()));
        }
    }

    /**
     * Returns the file's first certificate followed by its issuers. As in OpenSSL, if the file has
     * only one certificate, its issuers are looked up among the trusted authorities.
     */
    private List<X509Certificate> chain(List<X509Certificate> inFile) {
        List<X509Certificate> issuers = inFile.size() == 1 ? authorities : inFile;
        List<X509Certificate> chain = new ArrayList<>(List.of(inFile.getFirst()));
        for (int i = 0; i < chain.size(); i++) {
            X509Certificate last = chain.get(i);
            issuers.stream()
                    .filter(issuer -> !chain.contains(issuer) && hasSigned(issuer, last))
                    .findFirst()
                    .ifPresent(chain::add);
        }
        return chain;
    }

    private static boolean hasSigned(X509Certificate issuer, X509Certificate certificate) {
        if (!issuer.getSubjectX500Principal().equals(certificate.getIssuerX500Principal())) {
            return false;
        }
        try {
            certificate.verify(issuer.getPublicKey());
            return true;
        } catch (GeneralSecurityException e) {
            return false; // While an authority is renewed, two of them have one name.
        }
    }

    private static KeyManager[] keyManagers(PrivateKey key, List<X509Certificate> chain)
            throws GeneralSecurityException, IOException {
        KeyStore store = emptyStore();
        store.setKeyEntry("key", key, NO_PASSWORD, chain.toArray(X509Certificate[]::new));
        // The PKIX key manager would decrypt the key again for each handshake.
        KeyManagerFactory factory = KeyManagerFactory.getInstance("SunX509");
        factory.init(store, NO_PASSWORD);
        return factory.getKeyManagers();
    }

    private TrustManager[] trustManagers() throws GeneralSecurityException, IOException {
        KeyStore store = emptyStore();
        for (X509Certificate authority : authorities) {
            store.setCertificateEntry(Integer.toString(store.size()), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(store);
        return factory.getTrustManagers();
    }

    private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }
}
