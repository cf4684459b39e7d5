package dev.olivine.server.commands.streams;

import com.dynatrace.hash4j.hashing.HashValue128;
import com.dynatrace.hash4j.hashing.Hashing;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/**
 * XADD's option IDMP or IDMPAUTO.
 *
 * @param givenName the message's idempotent ID, or null if it is to be made from the fields
 */
record ProducerOption(Bytes producer, @Nullable Bytes givenName) {
    /** Consumes the option if it comes next, and otherwise returns null. */
    static @Nullable ProducerOption accept(Call call, boolean isRepeated) {
        boolean isNamed = call.remaining() > 2 && call.accept("IDMP");
        if (!isNamed && !StreamCommandSupport.acceptOption(call, "IDMPAUTO")) {
            return null;
        } else if (isRepeated) {
            throw CommandException.error("syntax error, IDMP/IDMPAUTO specified multiple times");
        }
        Bytes producer = nextNotEmpty(call, isNamed ? "IDMP" : "IDMPAUTO", "producer");
        return new ProducerOption(
                producer, isNamed ? nextNotEmpty(call, "IDMP", "idempotent") : null);
    }

    /** Returns the idempotent ID of a message with these fields. */
    Bytes nameOf(List<Bytes> fields) {
        return givenName != null ? givenName : hashOf(fields);
    }

    /**
     * Hashes fields to 16 bytes, whatever their order. The result is Redis's, so that a retry is
     * still known after a failover from one server to the other.
     */
    private static Bytes hashOf(List<Bytes> fields) {
        long lowSum = 0;
        long highSum = 0;
        long lowXor = 0;
        long highXor = 0;
        for (int i = 0; i < fields.size(); i += 2) {
            HashValue128 hash = hashOf(fields.get(i), fields.get(i + 1));
            lowSum += hash.getLeastSignificantBits();
            highSum += hash.getMostSignificantBits();
            lowXor ^= hash.getLeastSignificantBits();
            highXor ^= hash.getMostSignificantBits();
        }
        return Bytes.of(
                ByteBuffer.allocate(2 * Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(lowSum ^ Long.rotateLeft(highXor, 1))
                        .putLong(highSum ^ Long.rotateLeft(lowXor, 1))
                        .array());
    }

    private static HashValue128 hashOf(Bytes name, Bytes value) {
        return Hashing.xxh3_128()
                .hashStream()
                .putBytes(name.array(), name.offset(), name.length())
                .putLong(name.length())
                .putBytes(value.array(), value.offset(), value.length())
                .get();
    }

    private static Bytes nextNotEmpty(Call call, String option, String kind) {
        Bytes word = call.nextBytes();
        if (word.length() == 0) {
            throw CommandException.error(
                    "syntax error, " + option + " requires a non-empty " + kind + " ID");
        }
        return word;
    }
}
