package dev.olivine.server.security.tls;

import java.io.ByteArrayOutputStream;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/**
 * One ASN.1 value in DER: enough to open a key's envelope and to find a certificate's common name.
 *
 * <p>Design note: the JDK does not export its DER classes. Bouncy Castle's come in a jar of 9 MB,
 * and asn-one, which is small, has had no release since 2021. Nothing here recurses, and every
 * length is checked against the bytes that are there.
 */
final class Der {
    static final int INTEGER = 0x02;
    static final int OCTETS = 0x04;
    static final int SEQUENCE = 0x30;

    private final int tag;
    private final byte[] content;

    Der(int tag, byte[] content) {
        this.tag = tag;
        this.content = content;
    }

    static Der parse(byte[] bytes) throws GeneralSecurityException {
        return next(ByteBuffer.wrap(bytes));
    }

    static Der sequence(Der... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        Arrays.stream(parts).map(Der::encoded).forEach(content::writeBytes);
        return new Der(SEQUENCE, content.toByteArray());
    }

    boolean isSequence() {
        return tag == SEQUENCE;
    }

    byte[] content() {
        return content;
    }

    BigInteger number() {
        return new BigInteger(1, content);
    }

    /** The content in hexadecimal, which is how object identifiers are compared here. */
    String hex() {
        return HexFormat.of().formatHex(content);
    }

    List<Der> parts() throws GeneralSecurityException {
        List<Der> parts = new ArrayList<>();
        for (ByteBuffer in = ByteBuffer.wrap(content); in.hasRemaining(); ) {
            parts.add(next(in));
        }
        return parts;
    }

    Der part(int index) throws GeneralSecurityException {
        List<Der> parts = parts();
        if (!isSequence() || index >= parts.size()) {
            throw damaged();
        }
        return parts.get(index);
    }

    byte[] encoded() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.write(tag);
        if (content.length < 0x80) {
            out.write(content.length);
        } else {
            int digits = Integer.BYTES - Integer.numberOfLeadingZeros(content.length) / Byte.SIZE;
            out.write(0x80 | digits);
            for (int digit = digits - 1; digit >= 0; digit--) {
                out.write(content.length >> (digit * Byte.SIZE));
            }
        }
        out.writeBytes(content);
        return out.toByteArray();
    }

    private static Der next(ByteBuffer in) throws GeneralSecurityException {
        int tag = take(in, 1)[0] & 0xFF;
        int length = take(in, 1)[0] & 0xFF;
        if (length >= 0x80) {
            length = new BigInteger(1, take(in, length - 0x80)).intValue();
        }
        return new Der(tag, take(in, length));
    }

    private static byte[] take(ByteBuffer in, int count) throws GeneralSecurityException {
        if (count < 0 || count > in.remaining()) {
            throw damaged();
        }
        byte[] bytes = new byte[count];
        in.get(bytes);
        return bytes;
    }

    private static GeneralSecurityException damaged() {
        return new GeneralSecurityException("the key is damaged");
    }
}
