package dev.olivine.lua.vm;

/**
 * One step of a compiled function.
 *
 * <p>Every instruction is a record. The JVM trusts a record's fields never to change, so once
 * {@link RegionCompiler} has made an instruction a constant, its operands are constants too, and
 * {@link #execute} shrinks to the few machine instructions that this one use needs.
 */
public interface Instruction {
    /** Returns true to take this instruction's jump, and false to go on with the next. */
    boolean execute(LuaFrame frame);
}
