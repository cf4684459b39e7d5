package dev.olivine.lua.library;

import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.value.LuaTable;
import dev.olivine.lua.value.Meter;
import dev.olivine.lua.vm.Builtin;
import dev.olivine.lua.vm.JavaFunction;
import dev.olivine.lua.vm.Lua;

import org.jspecify.annotations.Nullable;

import java.util.function.DoubleUnaryOperator;

/** Puts named functions and constants into a table, even one that is read-only. */
public final class Definitions {
    private final Meter meter;
    private final LuaTable table;

    public Definitions(Lua lua, LuaTable table) {
        this.meter = lua.meter();
        this.table = table;
    }

    /**
     * Defines a function that is written in Java.
     *
     * @param captured the Lua values that the body refers to, so that they count as live
     */
    public void function(String name, Builtin body, Object... captured) {
        value(name, new JavaFunction(meter, body, captured));
    }

    /** Defines a function as {@link JavaFunction#ofNumber} makes it. */
    void functionOfNumber(String name, DoubleUnaryOperator onNumber, Builtin body) {
        value(name, JavaFunction.ofNumber(meter, onNumber, body));
    }

    /** Gives something that is defined already a second name. */
    public void alias(String name, String existing) {
        value(name, table.get(LuaString.of(existing)));
    }

    public void number(String name, double number) {
        value(name, number);
    }

    public void string(String name, String text) {
        value(name, LuaString.of(text));
    }

    public void value(String name, @Nullable Object value) {
        table.define(LuaString.of(name), value);
    }
}
