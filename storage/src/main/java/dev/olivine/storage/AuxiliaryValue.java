package dev.olivine.storage;

/** The value of an {@link AuxiliaryType}, together with that type. */
public record AuxiliaryValue<V>(AuxiliaryType<V> type, V value) {
    public boolean isEmpty() {
        return type.isEmpty(value);
    }

    public long heapBytes() {
        return type.heapBytes(value);
    }

    public void writeTo(ModuleOutput out) {
        type.write(value, out);
    }
}
