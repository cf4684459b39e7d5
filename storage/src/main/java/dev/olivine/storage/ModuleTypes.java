package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The {@link ModuleType}s that one keyspace can hold. */
public final class ModuleTypes {
    public static final ModuleTypes NONE = new ModuleTypes(List.of());

    /** The RDB format has ten bits for a type's version. */
    public static final int MAX_VERSION = 1023;

    /** SCAN takes a type's name in any case, so two names must differ in more than that. */
    private final Map<String, ModuleType<?>> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /**
     * Registers types.
     *
     * @throws IllegalArgumentException if a name or version cannot be stored, or a name is taken
     */
    public ModuleTypes(Collection<? extends ModuleType<?>> types) {
        for (ModuleType<?> type : types) {
            if (!type.name().matches("[A-Za-z0-9_-]{9}")) {
                throw refusal(
                        type, "needs a name of exactly nine characters out of A-Z a-z 0-9 - _");
            } else if (type.version() < 0 || type.version() > MAX_VERSION) {
                throw refusal(type, "needs a version from 0 to " + MAX_VERSION);
            }
            ModuleType<?> other = byName.put(type.name(), type);
            if (other != null) {
                throw refusal(
                        type,
                        "has the name of "
                                + other.getClass().getName()
                                + ". Register only one of them");
            }
        }
    }

    /** Returns the types of keys in the order of their names. */
    public List<ModuleType<?>> all() {
        return byName.values().stream().filter(ModuleTypes::isForKeys).toList();
    }

    /** Returns the type of keys with exactly this name, or null. */
    public @Nullable ModuleType<?> named(String name) {
        ModuleType<?> type = byName.get(name);
        return type != null && isForKeys(type) && type.name().equals(name) ? type : null;
    }

    /** Returns the auxiliary type with exactly this name, or null. */
    public @Nullable AuxiliaryType<?> auxiliaryNamed(String name) {
        return byName.get(name) instanceof AuxiliaryType<?> type && type.name().equals(name)
                ? type
                : null;
    }

    public boolean containsIgnoringCase(String name) {
        ModuleType<?> type = byName.get(name);
        return type != null && isForKeys(type);
    }

    private static boolean isForKeys(ModuleType<?> type) {
        return !(type instanceof AuxiliaryType);
    }

    private static IllegalArgumentException refusal(ModuleType<?> type, String reason) {
        return new IllegalArgumentException(
                "The value type '%s' of %s %s"
                        .formatted(type.name(), type.getClass().getName(), reason));
    }
}
