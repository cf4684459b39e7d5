package dev.olivine.lua.vm;

import dev.olivine.lua.vm.BranchInstructions.TestTruth;
import dev.olivine.lua.vm.CallInstructions.CallFunction;
import dev.olivine.lua.vm.TableInstructions.GetGlobalField;
import dev.olivine.lua.vm.TableInstructions.GetGlobalItem;
import dev.olivine.lua.vm.VariableInstructions.GetUpvalue;
import dev.olivine.lua.vm.VariableInstructions.Move;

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
            pc = execute(code[pc], frame) == Instruction.NEXT ? pc + 1 : jumps[pc];
        } while (pc != Prototype.LEAVE);
    }

    /** Testing for the commonest instructions lets the JVM inline them, and saves a dispatch. */
    @SuppressWarnings("IfChainToSwitch") // A switch on types is slower until it is fully compiled.
    private static int execute(Instruction instruction, LuaFrame frame) {
        int outcome;
        if (instruction instanceof CallFunction call) {
            return call.execute(frame) == Instruction.NEXT
                    ? Instruction.NEXT
                    : call.executeInFull(frame);
        } else if (instruction instanceof Move move) {
            return move.execute(frame);
        } else if (instruction instanceof GetGlobalField read) {
            outcome = read.execute(frame);
        } else if (instruction instanceof GetGlobalItem read) {
            outcome = read.execute(frame);
        } else if (instruction instanceof GetUpvalue read) {
            return read.execute(frame);
        } else if (instruction instanceof TestTruth test) {
            return test.execute(frame);
        } else {
            outcome = instruction.execute(frame);
        }
        return outcome == Instruction.NOT_PLAIN
                ? ((Instruction.Guarded) instruction).executeInFull(frame)
                : outcome;
    }
}
