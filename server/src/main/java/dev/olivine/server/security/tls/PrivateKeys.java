package dev.olivine.server.security.tls;

import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.interfaces.RSAKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;

/**
 * Reads a certificate's private key from PEM: PKCS#8, PKCS#1 or SEC1, each perhaps encrypted.
 *
 * <p>Design note: operators bring the files that they gave Redis, so these forms must all open. The
 * JDK's {@link KeyFactory} takes unencrypted PKCS#8, so each form is decrypted by {@link KeyCipher}
 * and wrapped as that. Bouncy Castle could do this work, but its three jars take 11 MB, where the
 * whole embedded server takes about 4. Of the small PEM readers, sslcontext-kickstart depends on
 * it, and pem-keystore opens no encrypted key.
 */
final class PrivateKeys {
    private static final String MISMATCH = "the key does not belong to the certificate";

    private PrivateKeys() {}

    static PrivateKey read(String text, String password, PublicKey certified)
            throws GeneralSecurityException {
        Pem block =
                Pem.blocks(text).stream()
                        .filter(candidate -> candidate.label().endsWith("PRIVATE KEY"))
                        .findFirst()
                        .orElseThrow(
                                () -> new GeneralSecurityException("it has no private key in PEM"));
        String header = block.header("DEK-Info");
        boolean sealedPkcs8 = block.label().equals("ENCRYPTED PRIVATE KEY");
        boolean encrypted = sealedPkcs8 || !header.isEmpty();
        if (encrypted && password.isEmpty()) {
            throw new GeneralSecurityException("the key is encrypted, and no password is set");
        }
        byte[] bytes = block.bytes();
        if (sealedPkcs8) {
            bytes = KeyCipher.openPkcs8(Der.parse(bytes), password);
        } else if (encrypted) {
            bytes = KeyCipher.openTraditional(header, bytes, password);
        }
        byte[] pkcs8 =
                switch (block.label()) {
                    case "PRIVATE KEY", "ENCRYPTED PRIVATE KEY" -> bytes;
                    case "RSA PRIVATE KEY", "EC PRIVATE KEY" -> asPkcs8(bytes, certified);
                    default ->
                            throw new GeneralSecurityException(
                                    block.label() + " is not a supported kind of key");
                };
        try {
            PrivateKey key =
                    KeyFactory.getInstance(certified.getAlgorithm())
                            .generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
            requirePair(key, certified);
            return key;
        } catch (InvalidKeySpecException e) {
            // One wrong password in 256 leaves padding that looks right.
            throw new GeneralSecurityException(
                    MISMATCH + ", or " + (encrypted ? KeyCipher.WRONG_PASSWORD : "is damaged"), e);
        }
    }

    /** The older forms lack only the name of their algorithm, and the certificate has that. */
    private static byte[] asPkcs8(byte[] key, PublicKey certified) throws GeneralSecurityException {
        Der version = new Der(Der.INTEGER, new byte[] {0});
        Der algorithm = Der.parse(certified.getEncoded()).part(0);
        return Der.sequence(version, algorithm, new Der(Der.OCTETS, key)).encoded();
    }

    /** The JDK would find a mismatch only by failing every handshake. */
    private static void requirePair(PrivateKey key, PublicKey certified)
            throws GeneralSecurityException {
        boolean paired;
        if (key instanceof RSAKey ours && certified instanceof RSAKey theirs) {
            paired = ours.getModulus().equals(theirs.getModulus());
        } else {
            String algorithm = key.getAlgorithm();
            Signature signature =
                    Signature.getInstance(algorithm.equals("EC") ? "SHA256withECDSA" : algorithm);
            signature.initSign(key);
            signature.update(certified.getEncoded());
            byte[] signed = signature.sign();
            signature.initVerify(certified);
            signature.update(certified.getEncoded());
            paired = signature.verify(signed);
        }
        if (!paired) {
            throw new GeneralSecurityException(MISMATCH);
        }
    }
}
