package dev.olivine.server;

import static org.assertj.core.api.Assertions.assertThat;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;

import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** A directory of keys and certificates, as the openssl on the PATH writes them. */
final class Certificates {
    static final String EC = "ec -pkeyopt ec_paramgen_curve:P-256";

    private static final char[] PASSWORD = "test".toCharArray();

    private final Path directory;

    /** Starts with an authority named "ca". */
    Certificates(Path directory) throws IOException {
        this.directory = directory;
        issue("ca", EC, "");
    }

    String path(String file) {
        return directory.resolve(file).toString();
    }

    String read(String file) throws IOException {
        return Files.readString(directory.resolve(file));
    }

    void write(String file, String text) throws IOException {
        Files.writeString(directory.resolve(file), text);
    }

    /** Makes NAME.key and NAME.crt, which can sign others. With no issuer it signs itself. */
    void issue(String name, String algorithm, String issuer) throws IOException {
        openssl(
                ("req -x509 -nodes -newkey %2$s -keyout %1$s.key -out %1$s.crt -subj"
                     + " /O=test/CN=%1$s -addext subjectAltName=URI:spiffe://test/%1$s")
                                .formatted(name, algorithm)
                        + (issuer.isEmpty()
                                ? ""
                                : " -CA %1$s.crt -CAkey %1$s.key".formatted(issuer)));
    }

    void openssl(String arguments) throws IOException {
        Process process =
                new ProcessBuilder(List.of(("openssl " + arguments).split(" ", -1)))
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue()).as(output).isZero();
    }

    /** A client that trusts "ca" alone, and shows a certificate unless the name is empty. */
    SSLContext client(String name) throws IOException, GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        if (name.isEmpty()) {
            store.load(null, null);
        } else {
            openssl(
                    "pkcs12 -export -in %1$s.crt -inkey %1$s.key -out %1$s.p12 -passout pass:test"
                            .formatted(name));
            store = KeyStore.getInstance(directory.resolve(name + ".p12").toFile(), PASSWORD);
        }
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(store, PASSWORD);
        KeyStore trusted = KeyStore.getInstance("PKCS12");
        trusted.load(null, null);
        try (InputStream in = Files.newInputStream(directory.resolve("ca.crt"))) {
            trusted.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }
}
