package dev.olivine.lua.vm;

/**
 * A compiled function. Its arrays have one element for each instruction.
 *
 * @param registers how many a frame needs. The parameters come first.
 * @param jumps where to go on when an instruction returns true, or {@link #LEAVE}
 * @param lines the line of the source that an error reports
 * @param liveRegisters how many registers may hold a value that is still needed
 */
@SuppressWarnings("ArrayRecordComponent")
public record Prototype(
        Chunk chunk,
        int parameters,
        boolean hasVarargs,
        int registers,
        Instruction[] code,
        int[] jumps,
        int[] lines,
        short[] liveRegisters) {
    /** The jump of an instruction after which another frame, or another place in this one, runs. */
    public static final int LEAVE = -1;

    /** Returns the region of the whole function. */
    Region entry() {
        return (Region) code[0];
    }
}
