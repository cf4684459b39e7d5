package dev.olivine.server.scripting.lua.libraries;

import dev.olivine.server.scripting.lua.Lua;
import dev.olivine.server.scripting.lua.LuaError;
import dev.olivine.server.scripting.lua.libraries.JsonTokens.Token;

/** Builds the value that a JSON text stands for. */
final class JsonDecoder {
    private final Lua lua;
    private final JsonTokens tokens;
    private final int maxDepth;
    private final OpenTables nesting = new OpenTables();
    private final InterruptCheck pace = new InterruptCheck();

    JsonDecoder(Lua lua, JsonTokens tokens, int maxDepth) {
        this.lua = lua;
        this.tokens = tokens;
        this.maxDepth = maxDepth;
    }

    void pushDocument() {
        tokens.next();
        do {
            pace.step(lua);
            if (pushOrOpen()) {
                storeInParent();
            }
            if (nesting.depth() > 0 && !nesting.inArray()) {
                pushKey();
            }
        } while (nesting.depth() > 0);
        tokens.next();
        tokens.expect(Token.END, "the end");
    }

    /** Returns false if it pushed a table whose first entry starts at the current token. */
    private boolean pushOrOpen() {
        Token token = tokens.current();
        if (token != Token.ARR_BEGIN && token != Token.OBJ_BEGIN) {
            tokens.pushValue();
            return true;
        }
        int depth = nesting.depth() + 1;
        // The table, a key and its value.
        if (depth > maxDepth || !lua.tryReserve(3)) {
            throw LuaError.of(
                    "Found too many nested data structures ("
                            + depth
                            + ") at character "
                            + tokens.offset());
        }
        lua.newTable(0, 0);
        boolean isArray = token == Token.ARR_BEGIN;
        if (tokens.next() == (isArray ? Token.ARR_END : Token.OBJ_END)) {
            return true;
        }
        nesting.open(isArray, 0);
        return false;
    }

    /** Puts a finished value into its table, and closes tables until one has another entry. */
    private void storeInParent() {
        for (; nesting.depth() > 0; nesting.close()) {
            boolean inArray = nesting.inArray();
            if (inArray) {
                lua.set(-2, (int) nesting.count());
            } else {
                lua.set(-3);
            }
            if (tokens.next() != (inArray ? Token.ARR_END : Token.OBJ_END)) {
                tokens.expect(Token.COMMA, inArray ? "comma or array end" : "comma or object end");
                tokens.next();
                return;
            }
        }
    }

    private void pushKey() {
        tokens.expect(Token.STRING, "object key string");
        tokens.pushValue();
        tokens.next();
        tokens.expect(Token.COLON, "colon");
        tokens.next();
    }
}
