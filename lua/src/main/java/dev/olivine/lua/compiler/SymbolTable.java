package dev.olivine.lua.compiler;

import dev.olivine.lua.value.FieldLookup;
import dev.olivine.lua.value.LuaString;

import org.jspecify.annotations.Nullable;

/** The names and strings of one source. Each is made once, so that tables find it by identity. */
final class SymbolTable {
    private static final int SYMBOL_BYTES = 40;
    private static final int INITIAL_BUCKETS = 64;

    /** A distinct name or string. */
    static final class Symbol {
        final LuaString text;

        /** The local variable that it names at the place that the parser has reached. */
        @Nullable Variable variable;

        private final int hash;
        private @Nullable FieldLookup global;

        private @Nullable Symbol next;

        private Symbol(LuaString text, int hash) {
            this.text = text;
            this.hash = hash;
        }

        /** Returns the lookup that all reads of the global of this name share. */
        FieldLookup global() {
            if (global == null) {
                global = new FieldLookup(text);
            }
            return global;
        }
    }

    private final Compilation compilation;

    /** It differs for each source, so that no source can be written to fill one bucket. */
    private final long multiplier = System.identityHashCode(this) * 0x9E3779B97F4A7C15L | 1;

    private @Nullable Symbol[] buckets = new Symbol[INITIAL_BUCKETS];
    private int size;

    SymbolTable(Compilation compilation) {
        this.compilation = compilation;
    }

    Symbol intern(byte[] source, int from, int to) {
        long mixed = 1;
        for (int i = from; i < to; i++) {
            mixed = (mixed + source[i]) * multiplier;
        }
        int hash = (int) (mixed >>> Integer.SIZE);
        for (Symbol known = buckets[hash & (buckets.length - 1)];
                known != null;
                known = known.next) {
            if (known.hash == hash && isSpelled(known.text.bytes(), source, from, to)) {
                return known;
            }
        }
        compilation.keep(SYMBOL_BYTES + to - from);
        Symbol symbol = new Symbol(LuaString.copyOf(compilation.meter, source, from, to), hash);
        if (++size > buckets.length) {
            grow();
        }
        link(symbol);
        return symbol;
    }

    /** Names are short, and are compared before the JDK's vector loop has started. */
    private static boolean isSpelled(byte[] text, byte[] source, int from, int to) {
        int same = 0;
        while (text.length == to - from
                && same < text.length
                && text[same] == source[from + same]) {
            same++;
        }
        return same == to - from && same == text.length;
    }

    private void grow() {
        @Nullable Symbol[] old = buckets;
        buckets = new Symbol[4 * old.length];
        for (Symbol first : old) {
            for (Symbol symbol = first; symbol != null; ) {
                Symbol next = symbol.next;
                link(symbol);
                symbol = next;
            }
        }
    }

    private void link(Symbol symbol) {
        int bucket = symbol.hash & (buckets.length - 1);
        symbol.next = buckets[bucket];
        buckets[bucket] = symbol;
    }
}
