package dev.olivine.cluster.plan;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.server.config.value.Endpoint;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.random.RandomGenerator;

/**
 * A node. Its id is drawn when its directory is made, so a node that has lost its votes and its
 * logs can never be taken for the one that had them.
 *
 * @param address where clients reach it
 */
public record ClusterMember(String id, Endpoint address) {
    private static final int ID_BYTES = 20;

    /** Returns forty random hex digits, as clients expect. */
    public static String newId(RandomGenerator random) {
        byte[] id = new byte[ID_BYTES];
        random.nextBytes(id);
        return HexFormat.of().formatHex(id);
    }

    /** Returns an id that depends only on a text. */
    public static String idOf(String text) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-1").digest(text.getBytes(UTF_8)));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has SHA-1", e);
        }
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
