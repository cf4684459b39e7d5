package dev.olivine.benchmarks.load;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A self-signed certificate: the settings that serve it, and a client that trusts only it. */
public record TlsCertificate(Map<String, String> settings, SSLContext client) {
    private static final String COMMAND =
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes"
                    + " -subj /CN=localhost";

    public static TlsCertificate createIn(Path directory) throws IOException, InterruptedException {
        Path certificate = directory.resolve("certificate.pem");
        Path key = directory.resolve("key.pem");
        List<String> words = new ArrayList<>(List.of(COMMAND.split(" ", -1)));
        words.addAll(List.of("-keyout", key.toString(), "-out", certificate.toString()));
        ProcessBuilder openssl = new ProcessBuilder(words);
        if (openssl.redirectError(ProcessBuilder.Redirect.DISCARD).start().waitFor() != 0) {
            throw new IOException(String.join(" ", words) + " failed");
        }
        return new TlsCertificate(
                Map.of(
                        "tls-cert-file", certificate.toString(),
                        "tls-key-file", key.toString(),
                        "tls-auth-clients", "no"),
                trusting(certificate));
    }

    private static SSLContext trusting(Path certificate) throws IOException {
        try (InputStream file = Files.newInputStream(certificate)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            store.setCertificateEntry(
                    "server", CertificateFactory.getInstance("X.509").generateCertificate(file));
            TrustManagerFactory trust =
                    TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot read " + certificate, e);
        }
    }
}
