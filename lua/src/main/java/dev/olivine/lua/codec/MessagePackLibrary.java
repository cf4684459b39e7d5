package dev.olivine.lua.codec;

import dev.olivine.lua.library.Definitions;
import dev.olivine.lua.library.LuaLibrary;
import dev.olivine.lua.value.FieldLayouts;
import dev.olivine.lua.value.LuaBuffer;
import dev.olivine.lua.value.LuaError;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.vm.Lua;
import dev.olivine.lua.vm.LuaCall;

/** The table {@code cmsgpack}. */
public final class MessagePackLibrary implements LuaLibrary {
    private final FieldLayouts layouts = new FieldLayouts();

    @Override
    public String name() {
        return "cmsgpack";
    }

    @Override
    public void open(Lua lua, LuaTable table) {
        Definitions library = new Definitions(lua, table);
        library.function("pack", MessagePackLibrary::pack);
        library.function("unpack", call -> unpack(call, 0, 0));
        library.function("unpack_one", call -> unpack(call, 1, call.integer(2, 0)));
        library.function("unpack_limit", call -> unpack(call, call.integer(2), call.integer(3, 0)));
        library.string("_NAME", name());
        library.string("_VERSION", "lua-cmsgpack 0.4.0");
    }

    private static int pack(LuaCall call) {
        int values = call.count();
        if (values == 0) {
            throw LuaError.argument(0, "MessagePack pack needs input.");
        }
        try (LuaBuffer out = new LuaBuffer(call.meter(), 0)) {
            MessagePackEncoder encoder = new MessagePackEncoder(call, out);
            for (int index = 1; index <= values; index++) {
                encoder.write(call.get(index), 0);
            }
            return call.result(out.build());
        }
    }

    /** Without a limit or an offset it gives every value, and otherwise the next offset first. */
    private int unpack(LuaCall call, int limit, int offset) {
        LuaString input = call.string(1);
        int length = input.length();
        if (limit < 0 || offset < 0) {
            throw LuaError.of(
                    "Invalid request to unpack with offset of "
                            + offset
                            + " and limit of "
                            + limit
                            + ".");
        } else if (offset > length) {
            throw LuaError.of(
                    "Start offset " + offset + " greater than input length " + length + ".");
        }
        boolean all = limit == 0 && offset == 0;
        call.setCount(2);
        MessagePackDecoder decoder = new MessagePackDecoder(call, input.bytes(), offset, layouts);
        int count = 0;
        for (; decoder.offset() < length && (all || count < limit); count++) {
            if (call.count() >= LuaCall.MAX_RESULTS) {
                throw LuaError.of(
                        "stack overflow (too many return values at once; use unpack_one or"
                                + " unpack_limit instead.)");
            }
            call.push(decoder.readValue());
        }
        if (all) {
            return count;
        }
        call.set(2, decoder.offset() == length ? -1.0 : decoder.offset());
        return count + 1;
    }
}
