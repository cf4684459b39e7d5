package dev.olivine.lua.compiler;

import dev.olivine.lua.compiler.SymbolTable.Symbol;
import dev.olivine.lua.vm.Operand;

import org.jspecify.annotations.Nullable;

/**
 * A local variable. The parser finds how it is used, and the generator then gives it a register.
 */
final class Variable {
    final Symbol name;

    /** How many functions enclose the one that declares it. */
    final int functionDepth;

    /** The variable of the same name that this one hides while it is in scope. */
    @Nullable Variable hidden;

    boolean isUsed;
    boolean isCaptured;

    /** Whether anything is assigned to it after its declaration. */
    boolean isAssigned;

    int register;

    /** Its register as an operand, which every instruction that reads it shares. */
    @Nullable Operand operand;

    Variable(Symbol name, int functionDepth) {
        this.name = name;
        this.functionDepth = functionDepth;
    }

    /** Returns whether functions must share it. Any other variable is captured by copying. */
    boolean needsCell() {
        return isCaptured && isAssigned;
    }
}
