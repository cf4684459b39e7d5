package dev.olivine.lua.compiler;

import dev.olivine.lua.vm.BranchInstructions.Jump;
import dev.olivine.lua.vm.Instruction;
import dev.olivine.lua.vm.Prototype;
import dev.olivine.lua.vm.Region;

import java.util.Arrays;

/**
 * Collects the instructions of one function, and hands out its registers like a stack.
 *
 * <p>A census clears every register that was not reserved when the running instruction was added.
 * So add an instruction first, and release its operands afterwards.
 */
final class CodeBuilder {
    private static final int MAX_REGISTERS = 1000;
    private static final int INITIAL_CAPACITY = 32;
    private static final int FUNCTION_BYTES = 128;

    /** An instruction with its operands, and its place in each of a prototype's arrays. */
    private static final int INSTRUCTION_BYTES = 72;

    /** A place in the code that instructions may jump to, before or after it is known. */
    static final class JumpTarget {
        private static final int NONE = -1;

        private int pc = NONE;

        /** The latest instruction that waits for it. Each one's jump holds the one before. */
        private int waiting = NONE;
    }

    final Compilation compilation;

    /** The line of the instructions that are added next. */
    int line;

    private Instruction[] code = new Instruction[INITIAL_CAPACITY];
    private int[] jumps = new int[INITIAL_CAPACITY];
    private int[] lines = new int[INITIAL_CAPACITY];
    private short[] liveRegisters = new short[INITIAL_CAPACITY];
    private int size;
    private int reserved;
    private int mostReserved;

    /** How many of the topmost registers were reserved as scratch since the last instruction. */
    private int unwritten;

    CodeBuilder(Compilation compilation, int line) {
        compilation.keep(FUNCTION_BYTES);
        this.compilation = compilation;
        this.line = line;
    }

    /** Returns the number of reserved registers, which is also the next free one. */
    int top() {
        return reserved;
    }

    /** Reserves registers, and returns the first. */
    int reserve(int count) {
        reserved += count;
        unwritten = 0;
        if (reserved > MAX_REGISTERS) {
            throw compilation.error(line, "function or expression too complex");
        }
        mostReserved = Math.max(mostReserved, reserved);
        return reserved - count;
    }

    /** Reserves a register that is yet to be written, so that its old value is not kept alive. */
    int reserveScratch() {
        int earlier = unwritten;
        int register = reserve(1);
        unwritten = earlier + 1;
        return register;
    }

    /** Releases the registers from this one on. */
    void release(int first) {
        reserved = first;
        unwritten = 0;
    }

    void add(Instruction instruction) {
        append(instruction, size + 1);
    }

    /** Adds an instruction that can fail, and so has a line of its own. */
    void add(Instruction instruction, int line) {
        this.line = line;
        add(instruction);
    }

    /** Adds an instruction that may hand over to another frame. */
    void addLeaving(Instruction instruction) {
        append(instruction, Prototype.LEAVE);
    }

    void addJumping(Instruction instruction, JumpTarget target) {
        if (target.pc != JumpTarget.NONE) {
            append(instruction, target.pc);
        } else {
            append(instruction, target.waiting);
            target.waiting = size - 1;
        }
    }

    /** Takes back an instruction that does not jump, so that it can become part of the next. */
    Instruction removeLast() {
        return code[--size];
    }

    void jump(JumpTarget target) {
        addJumping(new Jump(), target);
    }

    /** Puts a target at the next instruction. */
    void place(JumpTarget target) {
        target.pc = size;
        for (int pc = target.waiting; pc != JumpTarget.NONE; ) {
            int earlier = jumps[pc];
            jumps[pc] = size;
            pc = earlier;
        }
    }

    Region beginRegion() {
        Region region = new Region(size);
        addLeaving(region);
        return region;
    }

    void endRegion(Region region) {
        region.endAt(size);
    }

    Prototype build(int parameters, boolean hasVarargs) {
        resize(size);
        return new Prototype(
                compilation.chunk,
                parameters,
                hasVarargs,
                mostReserved,
                code,
                jumps,
                lines,
                liveRegisters);
    }

    private void append(Instruction instruction, int jump) {
        compilation.keep(INSTRUCTION_BYTES);
        if (size == code.length) {
            resize(2 * size);
        }
        code[size] = instruction;
        jumps[size] = jump;
        lines[size] = line;
        liveRegisters[size++] = (short) (reserved - unwritten);
        unwritten = 0;
    }

    private void resize(int capacity) {
        code = Arrays.copyOf(code, capacity);
        jumps = Arrays.copyOf(jumps, capacity);
        lines = Arrays.copyOf(lines, capacity);
        liveRegisters = Arrays.copyOf(liveRegisters, capacity);
    }
}
