package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaArguments;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.LuaLibrary;
import dev.olivine.server.scripting.lua.LuaStringBuffer;

import java.lang.foreign.MemorySegment;

/** The table {@code cmsgpack}. */
public final class MessagePackLibrary implements LuaLibrary {
    @Override
    public String name() {
        return "cmsgpack";
    }

    @Override
    public void open(Lua lua) {
        lua.define("pack", MessagePackLibrary::pack);
        lua.define("unpack", it -> unpack(it, 0, 0));
        lua.define("unpack_one", it -> unpack(it, 1, LuaArguments.integer(it, 2, 0)));
        lua.define(
                "unpack_limit",
                it -> unpack(it, LuaArguments.integer(it, 2), LuaArguments.integer(it, 3, 0)));
        lua.pushText(name());
        lua.set(-2, "_NAME");
        lua.pushText("lua-cmsgpack 0.4.0");
        lua.set(-2, "_VERSION");
    }

    private static int pack(Lua lua) {
        int values = lua.top();
        if (values == 0) {
            throw LuaError.argument(0, "MessagePack pack needs input.");
        }
        try (LuaStringBuffer out = new LuaStringBuffer(lua, 0)) {
            MessagePackEncoder encoder = new MessagePackEncoder(lua, out);
            for (int index = 1; index <= values; index++) {
                lua.pushValue(index);
                encoder.writeAndPop(0);
            }
            out.push();
        }
        return 1;
    }

    /** Without a limit or an offset it gives every value, and otherwise the next offset first. */
    private static int unpack(Lua lua, int limit, int offset) {
        MemorySegment input = LuaArguments.view(lua, 1);
        long length = input.byteSize();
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
        lua.setTop(1);
        boolean all = limit == 0 && offset == 0;
        MessagePackDecoder decoder = new MessagePackDecoder(lua, input, offset);
        for (int count = 0; decoder.offset() < length && (all || count < limit); count++) {
            decoder.pushNext();
        }
        if (!all) {
            lua.reserve(1);
            lua.pushNumber(decoder.offset() == length ? -1 : (double) decoder.offset());
            lua.insert(2);
        }
        return lua.top() - 1;
    }
}
