package dev.olivine.server.security.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.olivine.server.config.AclSettings.CertificateField;

import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;

/** Reads a client certificate's common name or URIs, which can name an ACL user. */
public final class CertificateSubjects {
    private static final String COMMON_NAME = "550403";
    private static final int URI = 6;

    private CertificateSubjects() {}

    /**
     * Returns the names in one field, with one character for each byte, or an empty list if the
     * field cannot be read.
     */
    public static List<String> names(X509Certificate certificate, CertificateField field) {
        try {
            return field == CertificateField.CN ? commonName(certificate) : uris(certificate);
        } catch (GeneralSecurityException e) {
            return List.of();
        }
    }

    private static List<String> commonName(X509Certificate certificate)
            throws GeneralSecurityException {
        for (Der group : Der.parse(certificate.getSubjectX500Principal().getEncoded()).parts()) {
            for (Der attribute : group.parts()) {
                if (attribute.part(0).hex().equals(COMMON_NAME)) {
                    return List.of(new String(attribute.part(1).content(), ISO_8859_1));
                }
            }
        }
        return List.of();
    }

    private static List<String> uris(X509Certificate certificate) throws GeneralSecurityException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return names == null
                ? List.of()
                : names.stream()
                        .filter(name -> name.getFirst().equals(URI))
                        .map(name -> String.valueOf(name.get(1)))
                        .toList();
    }
}
