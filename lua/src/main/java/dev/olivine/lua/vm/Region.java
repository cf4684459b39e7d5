package dev.olivine.lua.vm;

import org.jspecify.annotations.Nullable;

/**
 * The first instruction of a function or of a loop's body. Every long computation passes one again
 * and again. So it is where a script can be stopped, and where code proves hot enough for {@link
 * RegionCompiler}.
 */
public final class Region implements Instruction {
    static final int INSTRUCTIONS_PER_STEP = 8;

    /** A function that runs once for each request gains little, so a loop's turn weighs more. */
    private static final int LOOP_WEIGHT = 25;

    private static final int COMPILATION_STEPS = 10_000;

    private final int first;
    private int end;
    private int heat;
    private @Nullable CompiledRegion compiled;

    /** JVM code for a region. It leaves the frame's {@code pc} at the next instruction to run. */
    abstract static class CompiledRegion {
        abstract void run(LuaFrame frame);
    }

    /**
     * @param first this instruction's own index, which is 0 for a function
     */
    public Region(int first) {
        this.first = first;
    }

    /** Sets the index that follows the region's last instruction. */
    public void endAt(int end) {
        this.end = end;
    }

    /** Runs the whole region if it is compiled, and then leaves. */
    @Override
    public int execute(LuaFrame frame) {
        if (runIfCompiled(frame)) {
            return JUMP;
        }
        frame.meter.checkpoint(1);
        heat += first == 0 ? 1 : LOOP_WEIGHT;
        if (heat >= frame.lua.compileThreshold) {
            heat = 0;
            if (frame.lua.javaStack.hasRoom()) {
                compiled = RegionCompiler.compile(frame.closure().prototype, first, end);
                frame.lua.codeBudget.admit(this);
                frame.meter.spend(COMPILATION_STEPS);
            }
        }
        return NEXT;
    }

    boolean runIfCompiled(LuaFrame frame) {
        CompiledRegion code = compiled;
        if (code != null) {
            code.run(frame);
        }
        return code != null;
    }

    /** Returns how many of its instructions are compiled once it is hot. */
    int compiledLength() {
        return Math.min(end - first, RegionCompiler.MAX_INSTRUCTIONS);
    }

    boolean isCompiled() {
        return compiled != null;
    }

    /** Goes back to being interpreted, until it proves hot again. */
    void discardCompiled() {
        compiled = null;
    }

    /** What is left of this instruction in compiled code, which counts no other work. */
    static void checkpoint(LuaFrame frame, int instructions) {
        frame.meter.checkpoint(1 + instructions / INSTRUCTIONS_PER_STEP);
    }
}
