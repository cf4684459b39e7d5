package dev.olivine.lua.vm;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.HeapObject;

import org.jspecify.annotations.Nullable;

/** A local variable that functions share, and that one of them assigns to. */
final class Cell extends HeapObject {
    static final int BYTES = 32;

    @Nullable Object value;

    Cell(@Nullable Object value) {
        this.value = value;
    }

    @Override
    protected long trace(Census census) {
        census.visit(value);
        return BYTES;
    }
}
