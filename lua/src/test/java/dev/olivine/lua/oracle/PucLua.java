package dev.olivine.lua.oracle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import party.iroiro.luajava.lua51.Lua51;

import java.nio.ByteBuffer;

/** The reference implementation of Lua 5.1, in native code. */
final class PucLua implements AutoCloseable {
    private final Lua51 lua = new Lua51();

    PucLua() {
        lua.openLibraries();
    }

    /** Returns a Lua literal for any bytes. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= ' ' && c < 0x7F && c != '\'' && c != '\\') {
                quoted.append(c);
            } else {
                quoted.append('\\').append(c / 100).append(c / 10 % 10).append(c % 10);
            }
        }
        return quoted.append('\'').toString();
    }

    /** Runs a source that returns one string. */
    String run(String source) {
        byte[] bytes = source.getBytes(ISO_8859_1);
        lua.load(ByteBuffer.allocateDirect(bytes.length).put(bytes).flip(), "@script");
        // When its collector runs, it changes where a removed key goes if that is added again.
        lua.run("collectgarbage() collectgarbage('stop')");
        lua.pCall(0, 1);
        String result = ISO_8859_1.decode(lua.toBuffer(-1)).toString();
        lua.setTop(0);
        return result;
    }

    @Override
    public void close() {
        lua.close();
    }
}
