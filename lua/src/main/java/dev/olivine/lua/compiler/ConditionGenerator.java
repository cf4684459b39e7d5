package dev.olivine.lua.compiler;

import dev.olivine.lua.compiler.CodeBuilder.JumpTarget;
import dev.olivine.lua.compiler.Expression.Binary;
import dev.olivine.lua.compiler.Expression.Literal;
import dev.olivine.lua.compiler.Expression.Logical;
import dev.olivine.lua.compiler.Expression.Parenthesized;
import dev.olivine.lua.compiler.Expression.Unary;
import dev.olivine.lua.value.Values;
import dev.olivine.lua.vm.BranchInstructions.TestEqual;
import dev.olivine.lua.vm.BranchInstructions.TestLess;
import dev.olivine.lua.vm.BranchInstructions.TestLessOrEqual;
import dev.olivine.lua.vm.BranchInstructions.TestTruth;
import dev.olivine.lua.vm.Instruction;
import dev.olivine.lua.vm.Operand;
import dev.olivine.lua.vm.VariableInstructions.Move;

import java.util.List;

/** Generates comparisons, {@code and}, {@code or} and {@code not}, as jumps. */
record ConditionGenerator(ExpressionGenerator expressions) {
    /** Jumps to a target if a condition's truth is {@code jumpsIf}, and otherwise goes on. */
    void branch(Expression condition, boolean jumpsIf, JumpTarget target) {
        CodeBuilder code = expressions.code;
        int top = code.top();
        if (condition instanceof Binary binary && binary.operator().isComparison()) {
            Operand early = expressions.operandUnlessLate(binary.head());
            Operand right = expressions.operand(binary.right());
            compare(binary, expressions.orLate(early, binary.head()), right, jumpsIf, target);
        } else if (condition instanceof Logical logical) {
            branchLogical(logical, jumpsIf, target);
        } else if (condition instanceof Unary unary && unary.operator() == TokenType.NOT) {
            branch(unary.operand(), !jumpsIf, target);
        } else if (condition instanceof Parenthesized parenthesized) {
            branch(parenthesized.inner(), jumpsIf, target);
        } else if (!(condition instanceof Literal literal)) {
            code.addJumping(new TestTruth(expressions.operand(condition), jumpsIf), target);
        } else if (Values.isTrue(literal.value()) == jumpsIf) {
            code.jump(target);
        }
        code.release(top);
    }

    void compare(Binary binary, Operand left, Operand right, boolean jumpsIf, JumpTarget target) {
        Instruction test =
                switch (binary.operator()) {
                    case LESS -> new TestLess(left, right, jumpsIf);
                    case GREATER -> new TestLess(right, left, jumpsIf);
                    case LESS_OR_EQUAL -> new TestLessOrEqual(left, right, jumpsIf);
                    case GREATER_OR_EQUAL -> new TestLessOrEqual(right, left, jumpsIf);
                    case EQUAL -> new TestEqual(left, right, jumpsIf);
                    default -> new TestEqual(left, right, !jumpsIf);
                };
        expressions.code.line = binary.line();
        expressions.code.addJumping(test, target);
    }

    /** Stores true where the test just added goes on, and false where it jumps. */
    void storeOutcome(JumpTarget ifFalse, int register) {
        CodeBuilder code = expressions.code;
        JumpTarget end = new JumpTarget();
        code.add(new Move(register, Operand.constant(true)));
        code.jump(end);
        code.place(ifFalse);
        code.add(new Move(register, Operand.constant(false)));
        code.place(end);
    }

    /** Leaves the operand that decides an {@code and} or an {@code or} in a scratch register. */
    void computeLogical(Logical logical, int scratch) {
        JumpTarget decided = new JumpTarget();
        TestTruth decides =
                new TestTruth(Operand.register(scratch), logical.operator() == TokenType.OR);
        for (Expression operand : allButLast(logical)) {
            expressions.compute(operand, scratch, scratch);
            expressions.code.addJumping(decides, decided);
        }
        expressions.compute(logical.operands().getLast(), scratch, scratch);
        expressions.code.place(decided);
    }

    private void branchLogical(Logical logical, boolean jumpsIf, JumpTarget target) {
        boolean decidesIf = logical.operator() == TokenType.OR;
        JumpTarget next = new JumpTarget();
        for (Expression operand : allButLast(logical)) {
            branch(operand, decidesIf, decidesIf == jumpsIf ? target : next);
        }
        branch(logical.operands().getLast(), jumpsIf, target);
        expressions.code.place(next);
    }

    private static List<Expression> allButLast(Logical logical) {
        return logical.operands().subList(0, logical.operands().size() - 1);
    }
}
