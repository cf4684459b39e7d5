package dev.olivine.lua.vm;

/**
 * One step of a compiled function.
 *
 * <p>Every instruction is a record. The JVM trusts a record's fields never to change, so once
 * {@link RegionCompiler} has made an instruction a constant, its operands are constants too, and
 * {@link #execute} shrinks to the few machine instructions that this one use needs.
 */
public interface Instruction {
    /** Go on with the next instruction. */
    int NEXT = 0;

    /** Take this instruction's jump. */
    int JUMP = 1;

    /** Nothing has happened yet, and {@link Guarded#executeInFull} must run. */
    int NOT_PLAIN = -1;

    /** Returns {@link #NEXT} or {@link #JUMP}. */
    int execute(LuaFrame frame);

    /**
     * An instruction whose {@link #execute} handles only the plain case, such as a sum of two
     * numbers, and otherwise returns {@link #NOT_PLAIN}.
     *
     * <p>The JVM keeps one profile for each method, which all scripts share. In compiled code the
     * test for the plain case is each use's own, so the JVM leaves out what that use never needed.
     */
    interface Guarded extends Instruction {
        /** Handles any case that is not plain. Returns {@link #NEXT} or {@link #JUMP}. */
        int executeInFull(LuaFrame frame);
    }

    static int jumpIf(boolean condition) {
        return condition ? JUMP : NEXT;
    }
}
