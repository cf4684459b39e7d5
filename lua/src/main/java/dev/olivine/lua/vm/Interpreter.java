package dev.olivine.lua.vm;

/** Runs the instructions of a coroutine's frames. */
final class Interpreter {
    private Interpreter() {}

    /** Runs until a frame is the innermost again, and then returns true. A yield returns false. */
    @SuppressWarnings("ReferenceEquality")
    static boolean runUntil(LuaFrame caller) {
        Coroutine coroutine = caller.coroutine;
        for (LuaFrame frame = coroutine.frame; frame != caller; frame = coroutine.frame) {
            Closure closure = frame.closure;
            if (closure == null) {
                // Only a yield leaves a Java function's frame as the innermost.
                return false;
            }
            run(frame, closure.prototype.code(), closure.prototype.jumps());
        }
        return true;
    }

    private static void run(LuaFrame frame, Instruction[] code, int[] jumps) {
        int pc = frame.pc;
        do {
            frame.pc = pc + 1;
            pc = code[pc].execute(frame) ? jumps[pc] : pc + 1;
        } while (pc != Prototype.LEAVE);
    }
}
