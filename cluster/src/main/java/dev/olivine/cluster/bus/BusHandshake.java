package dev.olivine.cluster.bus;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.cluster.plan.ClusterMember;
import dev.olivine.cluster.plan.PropertyText;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.random.RandomGenerator;

import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * Each end proves that it knows the secret, by an HMAC of both ends' random challenges. The caller
 * goes first, so a stranger who connects learns nothing to test guesses against.
 */
final class BusHandshake {
    private static final String GREETING = "OLIVINE-CLUSTER " + PropertyText.FORMAT;
    private static final String ALGORITHM = "HmacSHA256";
    private static final int MAX_BYTES = 256;

    private final SecretKeySpec key;
    private final RandomGenerator random;

    BusHandshake(String secret, RandomGenerator random) {
        this.key = new SecretKeySpec(("olivine:" + secret).getBytes(UTF_8), ALGORITHM);
        this.random = random;
    }

    void asCaller(BusConnection connection) throws IOException {
        byte[] mine = (GREETING + " " + ClusterMember.newId(random)).getBytes(UTF_8);
        byte[] theirs = connection.ask(new BusFrame(CallType.HANDSHAKE, mine), MAX_BYTES);
        byte[] proof =
                connection.ask(
                        new BusFrame(CallType.HANDSHAKE, sign("caller", mine, theirs)), MAX_BYTES);
        if (!MessageDigest.isEqual(proof, sign("callee", mine, theirs))) {
            throw new IOException("it does not know the cluster's secret");
        }
    }

    void asCallee(BusConnection connection) throws IOException {
        byte[] theirs = connection.receive(MAX_BYTES).body();
        require(
                new String(theirs, UTF_8).startsWith(GREETING + " "),
                connection,
                "the nodes' versions speak different protocols");
        byte[] mine = ClusterMember.newId(random).getBytes(UTF_8);
        byte[] proof = connection.ask(new BusFrame(CallType.HANDSHAKE, mine), MAX_BYTES);
        require(
                MessageDigest.isEqual(proof, sign("caller", theirs, mine)),
                connection,
                "the nodes differ in cluster-secret, or in requirepass where that is empty");
        connection.send(new BusFrame(CallType.HANDSHAKE, sign("callee", theirs, mine)));
    }

    private static void require(boolean holds, BusConnection connection, String otherwise)
            throws IOException {
        if (!holds) {
            connection.refuse(otherwise);
            throw new IOException(otherwise);
        }
    }

    private byte[] sign(String role, byte[] callers, byte[] callees) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            mac.update(role.getBytes(UTF_8));
            mac.update(callers);
            return mac.doFinal(callees);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("every JDK has " + ALGORITHM, e);
        }
    }
}
