package dev.olivine.search.schema;

import dev.olivine.search.text.Utf8;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** The small pieces of Redis's stored form for indexes. */
public final class StoredForms {
    private StoredForms() {}

    /** Reads a string that ends with a zero byte, as in C. */
    public static Bytes readTerminated(ModuleInput in) {
        Bytes bytes = in.readBytes();
        if (bytes.length() == 0) {
            throw new IllegalArgumentException("a name has no end");
        }
        return bytes.slice(0, bytes.length() - 1);
    }

    public static void writeTerminated(Bytes bytes, ModuleOutput out) {
        out.writeBytes(Bytes.of(Arrays.copyOf(bytes.toArray(), bytes.length() + 1)));
    }

    public static String readName(ModuleInput in) {
        return Utf8.text(readTerminated(in));
    }

    public static void writeName(String name, ModuleOutput out) {
        writeTerminated(Utf8.bytes(name), out);
    }

    static @Nullable String readOptionalName(ModuleInput in) {
        return in.readLong() == 0 ? null : readName(in);
    }

    static void writeOptionalName(@Nullable String name, ModuleOutput out) {
        out.writeLong(name == null ? 0 : 1);
        if (name != null) {
            writeName(name, out);
        }
    }

    /** Reads a count, and then so many elements. */
    static <T> List<T> readList(ModuleInput in, Supplier<T> element) {
        List<T> all = new ArrayList<>();
        for (long count = in.readLong(); count > 0; count--) {
            all.add(element.get());
        }
        return List.copyOf(all);
    }

    static <T> void writeList(Collection<T> all, ModuleOutput out, Consumer<T> element) {
        out.writeLong(all.size());
        all.forEach(element);
    }

    /**
     * Returns the constant that has a stored code, or throws an error that names what it is for.
     */
    static <T> T decode(long code, List<T> constants, ToIntFunction<T> codes, String what) {
        return constants.stream()
                .filter(constant -> codes.applyAsInt(constant) == code)
                .findAny()
                .orElseThrow(() -> unsupported(what));
    }

    static IllegalArgumentException unsupported(String what) {
        return new IllegalArgumentException(
                "an index has "
                        + what
                        + ", which Olivine does not support. Drop that index and save again");
    }
}
