package dev.olivine.server.scripting;

import dev.olivine.storage.Bytes;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** Computes the SHA-1 that identifies a script. */
final class Sha1 {
    static final int HEX_LENGTH = 40;

    private Sha1() {}

    static String hex(Bytes bytes) {
        return hex(ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length()));
    }

    static String hex(ByteBuffer bytes) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-1");
            digest.update(bytes);
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-1", e);
        }
    }
}
