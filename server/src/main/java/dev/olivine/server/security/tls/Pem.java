package dev.olivine.server.security.tls;

import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One block of a PEM file. Text around the blocks is skipped, as OpenSSL skips it.
 *
 * <p>Design note: Java 21 reads PEM only through {@link CertificateFactory}, which refuses a file
 * that also holds a key. So this class finds the blocks, and the JDK decodes each one. The JDK's
 * {@code PEMDecoder} is a preview in Java 25.
 *
 * @param label what follows BEGIN
 * @param body the headers, if any, and the Base64
 */
record Pem(String label, String body) {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----");
    private static final Pattern HEADER = Pattern.compile("(?m)^\\h*+([\\w-]++):(.*)$");

    static List<Pem> blocks(String text) throws GeneralSecurityException {
        List<Pem> blocks = new ArrayList<>();
        Matcher begin = BEGIN.matcher(text);
        for (int end = 0; begin.find(end); ) {
            end = text.indexOf("-----END " + begin.group(1) + "-----", begin.end());
            if (end < 0) {
                throw new GeneralSecurityException("BEGIN " + begin.group(1) + " has no END");
            }
            blocks.add(new Pem(begin.group(1), text.substring(begin.end(), end)));
        }
        return blocks;
    }

    /** In the order of the file. There may be none. */
    static List<X509Certificate> certificates(String text) throws GeneralSecurityException {
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        List<X509Certificate> certificates = new ArrayList<>();
        for (Pem block : blocks(text)) {
            if (block.label.equals("CERTIFICATE")) {
                certificates.add(
                        (X509Certificate)
                                factory.generateCertificate(
                                        new ByteArrayInputStream(block.bytes())));
            }
        }
        return certificates;
    }

    /** A header's value, or empty. */
    String header(String name) {
        return HEADER.matcher(body)
                .results()
                .filter(header -> header.group(1).equals(name))
                .map(header -> header.group(2).strip())
                .findFirst()
                .orElse("");
    }

    byte[] bytes() throws GeneralSecurityException {
        try {
            return Base64.getMimeDecoder().decode(HEADER.matcher(body).replaceAll(""));
        } catch (IllegalArgumentException e) {
            throw new GeneralSecurityException("its " + label + " is not valid Base64", e);
        }
    }
}
