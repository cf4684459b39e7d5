package dev.olivine.server.scripting;

import dev.olivine.storage.Bytes;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.LongConsumer;

/** Computes the SHA-1 that identifies a script. */
public final class Sha1 {
    static final int HEX_LENGTH = 40;

    private static final int CHUNK_BYTES = 64 * 1024;
    private static final int BYTES_PER_STEP = 16;

    private Sha1() {}

    /**
     * Returns the digest in lower-case hexadecimal. It reports the work in a script's steps as it
     * goes.
     */
    public static String hex(Bytes bytes, LongConsumer steps) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-1");
            for (int done = 0; done < bytes.length(); done += CHUNK_BYTES) {
                int length = Math.min(CHUNK_BYTES, bytes.length() - done);
                digest.update(bytes.array(), bytes.offset() + done, length);
                steps.accept(length / BYTES_PER_STEP);
            }
            return HexFormat.of().formatHex(digest.digest());
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every Java has SHA-1", e);
        }
    }
}
