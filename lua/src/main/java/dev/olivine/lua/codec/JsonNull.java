package dev.olivine.lua.codec;

import dev.olivine.lua.value.Census;
import dev.olivine.lua.value.HeapObject;

/** The value {@code cjson.null}, which a table can hold where it cannot hold nil. */
final class JsonNull extends HeapObject {
    @Override
    protected long trace(Census census) {
        return 0;
    }

    @Override
    public String toString() {
        return "userdata: (nil)";
    }
}
