package dev.olivine.lua.vm;

/** Runs the instructions of a coroutine's frames. */
final class Interpreter {
    /** Code without a loop can be long too, so work is counted after every so many instructions. */
    private static final int BATCH = 64;

    private Interpreter() {}

    /** Like {@link #runUntil}, for a call that has just begun. Compiled code needs no loop. */
    static boolean runCall(LuaFrame caller, LuaFrame callee, Closure closure) {
        closure.prototype.entry().runIfCompiled(callee);
        return caller.isInnermost() || runUntil(caller);
    }

    /** Runs until a frame is the innermost again, and then returns true. A yield returns false. */
    static boolean runUntil(LuaFrame caller) {
        while (!caller.isInnermost()) {
            LuaFrame frame = caller.coroutine.innermost();
            Closure closure = frame.closure;
            if (closure == null) {
                // Only a yield leaves a Java function's frame as the innermost.
                return false;
            }
            // A frame is at its start after a tail call.
            if (frame.pc != 0 || !closure.prototype.entry().runIfCompiled(frame)) {
                run(frame, closure.prototype.code(), closure.prototype.jumps());
            }
        }
        return true;
    }

    private static void run(LuaFrame frame, Instruction[] code, int[] jumps) {
        int pc = frame.pc;
        int executed = 0;
        do {
            if (++executed % BATCH == 0) {
                frame.meter.spend(BATCH / Region.INSTRUCTIONS_PER_STEP);
            }
            frame.pc = pc + 1;
            pc = code[pc].execute(frame) ? jumps[pc] : pc + 1;
        } while (pc != Prototype.LEAVE);
    }
}
