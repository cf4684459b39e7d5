package dev.olivine.persistence.rdb;

import dev.olivine.persistence.disk.UnreadableException;
import dev.olivine.storage.AuxiliaryType;
import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.value.ModuleBody;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Reads the value of a module type: a 64-bit id, and then fields that each begin with a tag, up to
 * an end tag. The id holds the type's name, in nine characters of six bits, and a version of ten
 * bits. The tags let a value be checked and skipped without its type.
 */
public final class ModuleReader {
    static final String ALPHABET =
            "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    static final int CHARACTER_BITS = 6;
    static final int VERSION_BITS = 10;

    // The tags. Redis defines SIGNED, but writes every number as UNSIGNED.
    static final int END = 0;
    static final int SIGNED = 1;
    static final int UNSIGNED = 2;
    static final int FLOAT = 3;
    static final int DOUBLE = 4;
    static final int STRING = 5;

    private static final int BEFORE_KEYS = 1;
    private static final int AFTER_KEYS = 2;

    private static final long MAX_RESERVED_BYTES = 1L << 48;

    private interface FieldStep<T> {
        T run() throws IOException;
    }

    private final RdbInput in;
    private final String name;
    private final int version;

    /** Reads the id. */
    ModuleReader(RdbInput in) throws IOException {
        long id = in.length();
        StringBuilder letters = new StringBuilder();
        for (int shift = Long.SIZE - CHARACTER_BITS;
                shift >= VERSION_BITS;
                shift -= CHARACTER_BITS) {
            letters.append(ALPHABET.charAt((int) (id >>> shift) & (ALPHABET.length() - 1)));
        }
        this.in = in;
        this.name = letters.toString();
        this.version = (int) id & ModuleTypes.MAX_VERSION;
    }

    /** Returns the type that can read this value, or throws an error that names it. */
    public ModuleType<?> requireType(ModuleTypes types) throws UnreadableException {
        return require(types.named(name));
    }

    /**
     * Builds an auxiliary value, whose first field says whether it belongs before or after the
     * keys. Returns null for the record with no other field, which Redis writes in the other place.
     */
    public @Nullable AuxiliaryValue<?> readAuxiliary(ModuleTypes types) throws IOException {
        AuxiliaryType<?> type = require(types.auxiliaryNamed(name));
        if (in.length() != UNSIGNED) {
            throw invalid("its place in the file is missing");
        } else if (in.length() == placeOf(type)) {
            return readAuxiliary(type);
        } else if (in.length() != END) {
            throw invalid("it is on the wrong side of the keys");
        }
        return null;
    }

    static int placeOf(AuxiliaryType<?> type) {
        return type.followsKeys() ? AFTER_KEYS : BEFORE_KEYS;
    }

    private <V> AuxiliaryValue<V> readAuxiliary(AuxiliaryType<V> type) throws IOException {
        return new AuxiliaryValue<>(type, readFields(type));
    }

    private <T extends ModuleType<?>> T require(@Nullable T type) throws UnreadableException {
        if (type == null) {
            throw in.unreadable(
                    "it holds %s, and no registered extension provides that type"
                            .formatted(description()));
        } else if (version > type.latestReadableVersion()) {
            throw in.unreadable(
                    "it holds %s in version %d, and its extension reads only up to version %d"
                            .formatted(description(), version, type.latestReadableVersion()));
        }
        return type;
    }

    /** Builds the value. */
    public ModuleBody<?> read(ModuleTypes types) throws IOException {
        return read(requireType(types));
    }

    /** Passes over the value, and checks only that its fields are well formed. */
    public void skip() throws IOException {
        for (long tag = in.length(); tag != END; tag = in.length()) {
            if (tag == SIGNED || tag == UNSIGNED) {
                in.length();
            } else if (tag == FLOAT || tag == DOUBLE) {
                in.littleEndian(tag == FLOAT ? Float.BYTES : Double.BYTES);
            } else if (tag == STRING) {
                in.string();
            } else {
                throw invalid("a field has the unknown tag " + tag);
            }
        }
    }

    String description() {
        return "data of the module type '" + name + "'";
    }

    private <V> ModuleBody<V> read(ModuleType<V> type) throws IOException {
        return new ModuleBody<>(type, readFields(type));
    }

    private <V> V readFields(ModuleType<V> type) throws IOException {
        V value;
        try {
            value = type.read(new Fields(), version);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw invalid(String.valueOf(e.getMessage()));
        }
        if (in.length() != END) {
            throw invalid("more fields follow its last");
        }
        return value;
    }

    private UnreadableException invalid(String cause) {
        return in.unreadable("its %s is invalid: %s".formatted(description(), cause));
    }

    /** The storage module knows no IOException, so those pass through the type unchecked. */
    private final class Fields implements ModuleInput {
        @Override
        public long readLong() {
            return field(UNSIGNED, "an integer", in::length);
        }

        @Override
        public float readFloat() {
            return field(
                    FLOAT,
                    "a float",
                    () -> Float.intBitsToFloat((int) in.littleEndian(Float.BYTES)));
        }

        @Override
        public double readDouble() {
            return field(
                    DOUBLE,
                    "a double",
                    () -> Double.longBitsToDouble(in.littleEndian(Double.BYTES)));
        }

        @Override
        public Bytes readBytes() {
            Bytes bytes = field(STRING, "a string", in::string);
            // A part of a longer array is a view of the input's buffer.
            return bytes.length() == bytes.array().length ? bytes : Bytes.of(bytes.toArray());
        }

        @Override
        public void reserve(long bytes) {
            try {
                // A size beyond any heap must not overflow the sums that the budget keeps.
                if (bytes < 0 || bytes > MAX_RESERVED_BYTES) {
                    throw invalid("it has an impossible size");
                }
                in.expect(bytes);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        private <T> T field(int wanted, String kind, FieldStep<T> content) {
            try {
                long tag = in.length();
                if ((tag == SIGNED ? UNSIGNED : tag) != wanted) {
                    throw invalid(kind + " is missing");
                }
                return content.run();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
