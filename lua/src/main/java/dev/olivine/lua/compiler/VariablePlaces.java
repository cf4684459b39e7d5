package dev.olivine.lua.compiler;

import dev.olivine.lua.compiler.Expression.GlobalName;
import dev.olivine.lua.compiler.Expression.Indexing;
import dev.olivine.lua.compiler.Expression.Literal;
import dev.olivine.lua.compiler.Expression.LocalName;
import dev.olivine.lua.compiler.Expression.Parenthesized;
import dev.olivine.lua.value.LuaString;
import dev.olivine.lua.vm.Operand;
import dev.olivine.lua.vm.VariableInstructions.GetCell;
import dev.olivine.lua.vm.VariableInstructions.GetUpvalue;
import dev.olivine.lua.vm.VariableInstructions.Move;
import dev.olivine.lua.vm.VariableInstructions.NewCell;
import dev.olivine.lua.vm.VariableInstructions.SetCell;

import java.util.List;

/**
 * Where one function finds each variable: in a register or an upvalue, and maybe in a cell there.
 */
record VariablePlaces(CodeBuilder code, List<Variable> captured) {
    private static final LuaString UNKNOWN_FIELD = LuaString.of("?");

    boolean isOwn(Variable variable) {
        return !captured.contains(variable);
    }

    /** Returns whether a variable's value is right in a register, and so is an operand as it is. */
    boolean isInRegister(Variable variable) {
        return !variable.needsCell() && isOwn(variable);
    }

    /** Returns a variable's register, or ~n if it is upvalue n. */
    int placeOf(Variable variable) {
        int upvalue = captured.indexOf(variable);
        return upvalue < 0 ? variable.register : ~upvalue;
    }

    /** Gives new variables the registers from {@code first} on, which hold their first values. */
    void bind(List<Variable> variables, int first) {
        for (int i = 0; i < variables.size(); i++) {
            variables.get(i).register = first + i;
            if (variables.get(i).needsCell()) {
                code.add(new NewCell(first + i));
            }
        }
    }

    void read(Variable variable, int target) {
        int place = placeOf(variable);
        if (variable.needsCell()) {
            code.add(new GetCell(target, place));
        } else {
            code.add(
                    place < 0
                            ? new GetUpvalue(target, ~place)
                            : new Move(target, Operand.register(place)));
        }
    }

    void write(Variable variable, Operand value) {
        int place = placeOf(variable);
        code.add(variable.needsCell() ? new SetCell(place, value) : new Move(place, value));
    }

    /** Returns the operand for a variable that {@link #isInRegister}. */
    Operand operandOf(LocalName local) {
        Variable variable = local.variable();
        if (variable.operand == null) {
            variable.operand = describe(local, variable.register);
        }
        return variable.operand;
    }

    /** Returns the operand for a register that holds an expression, named as errors name it. */
    Operand describe(Expression expression, int register) {
        if (expression instanceof LocalName(Variable variable)) {
            return Operand.named(
                    register, isOwn(variable) ? "local" : "upvalue", variable.name.text);
        } else if (expression instanceof GlobalName global) {
            return Operand.named(register, "global", global.name());
        } else if (expression instanceof Indexing indexing) {
            LuaString name =
                    indexing.key() instanceof Literal(LuaString text) ? text : UNKNOWN_FIELD;
            return Operand.named(register, "field", name);
        }
        return expression instanceof Parenthesized(Expression inner)
                ? describe(inner, register)
                : Operand.register(register);
    }
}
