package dev.olivine.server.security.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The ciphers with which OpenSSL protects a private key. This class reads their parameters from the
 * key's file; the ciphers, the digests and PBKDF2 are the JDK's.
 *
 * <p>Design note: {@link javax.crypto.EncryptedPrivateKeyInfo} opens PKCS#8 with AES-128 and
 * AES-256, but cannot even parse what {@code -aes192} and {@code -des3} write, and does not read
 * keys with a DEK-Info header. Using it for the two ciphers that it knows would add a second path
 * and remove none of this one. {@link PrivateKeys} says why no library is used.
 */
enum KeyCipher {
    AES_128_CBC("608648016503040102", "AES", 16),
    AES_192_CBC("608648016503040116", "AES", 24),
    AES_256_CBC("60864801650304012a", "AES", 32),
    DES_EDE3_CBC("2a864886f70d0307", "DESede", 24);

    static final String WRONG_PASSWORD = "the password is wrong, or the key is damaged";

    private static final String PBES2 = "2a864886f70d01050d";
    private static final String PBKDF2 = "2a864886f70d01050c";
    private static final Map<String, String> DIGESTS =
            Map.of(
                    "2a864886f70d0207", "SHA1",
                    "2a864886f70d0208", "SHA224",
                    "2a864886f70d0209", "SHA256",
                    "2a864886f70d020a", "SHA384",
                    "2a864886f70d020b", "SHA512");
    private static final int MAX_ITERATIONS = 10_000_000;
    private static final int HEADER_SALT_BYTES = 8;

    private final String identifier;
    private final String algorithm;
    private final int keyBytes;

    KeyCipher(String identifier, String algorithm, int keyBytes) {
        this.identifier = identifier;
        this.algorithm = algorithm;
        this.keyBytes = keyBytes;
    }

    /** Opens an ENCRYPTED PRIVATE KEY, as RFC 8018 lays it out. */
    static byte[] openPkcs8(Der envelope, String password) throws GeneralSecurityException {
        Der scheme = envelope.part(0);
        if (!scheme.part(0).hex().equals(PBES2)
                || !scheme.part(1).part(0).part(0).hex().equals(PBKDF2)) {
            throw unsupported();
        }
        Der derivation = scheme.part(1).part(0).part(1);
        Der encryption = scheme.part(1).part(1);
        byte[] salt = derivation.part(0).content();
        BigInteger iterations = derivation.part(1).number();
        if (salt.length == 0
                || iterations.signum() == 0
                || iterations.compareTo(BigInteger.valueOf(MAX_ITERATIONS)) > 0) {
            throw new GeneralSecurityException(
                    "the key must have a salt, and 1 to " + MAX_ITERATIONS + " iterations");
        }
        Der last = derivation.parts().getLast();
        String digest = last.isSequence() ? DIGESTS.get(last.part(0).hex()) : "SHA1";
        if (digest == null) {
            throw unsupported();
        }
        KeyCipher cipher = named(encryption.part(0).hex());
        PBEKeySpec spec =
                new PBEKeySpec(
                        password.toCharArray(),
                        salt,
                        iterations.intValue(),
                        cipher.keyBytes * Byte.SIZE);
        byte[] key =
                SecretKeyFactory.getInstance("PBKDF2WithHmac" + digest)
                        .generateSecret(spec)
                        .getEncoded();
        return cipher.decrypt(key, encryption.part(1).content(), envelope.part(1).content());
    }

    /** Opens a key whose DEK-Info header gives the cipher and its vector. */
    static byte[] openTraditional(String header, byte[] sealed, String password)
            throws GeneralSecurityException {
        if (!header.matches("[\\w-]+,(\\p{XDigit}{16}){1,2}")) {
            throw unsupported();
        }
        List<String> fields = List.of(header.split(",", -1));
        KeyCipher cipher = named(fields.getFirst().replace('-', '_'));
        byte[] vector = HexFormat.of().parseHex(fields.getLast());
        MessageDigest md5 = MessageDigest.getInstance("MD5");
        ByteArrayOutputStream key = new ByteArrayOutputStream();
        for (byte[] round = {}; key.size() < cipher.keyBytes; key.writeBytes(round)) {
            md5.update(round);
            md5.update(password.getBytes(UTF_8));
            md5.update(vector, 0, HEADER_SALT_BYTES);
            round = md5.digest();
        }
        return cipher.decrypt(key.toByteArray(), vector, sealed);
    }

    private static KeyCipher named(String nameOrIdentifier) throws GeneralSecurityException {
        for (KeyCipher cipher : values()) {
            if (List.of(cipher.name(), cipher.identifier).contains(nameOrIdentifier)) {
                return cipher;
            }
        }
        throw unsupported();
    }

    @SuppressWarnings("InsecureCryptoUsage") // The file chose the cipher.
    private byte[] decrypt(byte[] key, byte[] vector, byte[] sealed)
            throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
        cipher.init(
                Cipher.DECRYPT_MODE,
                new SecretKeySpec(key, 0, keyBytes, algorithm),
                new IvParameterSpec(vector));
        try {
            return cipher.doFinal(sealed);
        } catch (BadPaddingException e) {
            throw new GeneralSecurityException(WRONG_PASSWORD, e);
        }
    }

    private static GeneralSecurityException unsupported() {
        return new GeneralSecurityException(
                "the key's encryption is not supported; convert it with 'openssl pkey -aes256'");
    }
}
