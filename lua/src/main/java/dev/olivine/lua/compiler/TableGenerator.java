package dev.olivine.lua.compiler;

import static dev.olivine.lua.vm.LuaFrame.OPEN;

import dev.olivine.lua.compiler.Expression.TableEntry;
import dev.olivine.lua.compiler.Expression.TableLiteral;
import dev.olivine.lua.vm.Operand;
import dev.olivine.lua.vm.TableInstructions;
import dev.olivine.lua.vm.TableInstructions.AddItems;
import dev.olivine.lua.vm.TableInstructions.NewTable;

import java.util.List;

/**
 * Generates one table constructor. Scripts can see how Lua 5.1 sizes the table, in the length of
 * one with holes, and when it stores the items, if a key names one of them. So both are as there.
 */
final class TableGenerator {
    private static final int ITEMS_PER_BATCH = 50;
    private static final int SIZE_PRECISION_BITS = 4;

    private final ExpressionGenerator expressions;
    private final CodeBuilder code;
    private final int table;
    private int storedItems;

    /**
     * @param table the scratch register, which gets the table
     */
    TableGenerator(ExpressionGenerator expressions, int table) {
        this.expressions = expressions;
        this.code = expressions.code;
        this.table = table;
    }

    void generate(TableLiteral literal) {
        List<TableEntry> entries = literal.entries();
        boolean endsOpen =
                !entries.isEmpty()
                        && entries.getLast().key() == null
                        && entries.getLast().value().isOpen();
        List<TableEntry> closed = endsOpen ? entries.subList(0, entries.size() - 1) : entries;
        int items = 0;
        for (TableEntry entry : closed) {
            items += entry.key() == null ? 1 : 0;
        }
        code.add(new NewTable(table, roundUp(items), roundUp(closed.size() - items)));
        closed.forEach(this::add);
        if (endsOpen) {
            expressions.pushResults(entries.getLast().value(), OPEN);
            code.add(new AddItems(table, storedItems, OPEN));
        } else if (waitingItems() > 0) {
            storeItems();
        }
    }

    private void add(TableEntry entry) {
        Expression keyExpression = entry.key();
        if (keyExpression == null) {
            expressions.push(entry.value());
            if (waitingItems() == ITEMS_PER_BATCH) {
                storeItems();
            }
            return;
        }
        int top = code.top();
        Operand early = expressions.operandUnlessLate(keyExpression);
        Operand value = expressions.operand(entry.value());
        Operand key = expressions.orLate(early, keyExpression);
        code.add(TableInstructions.assignment(Operand.register(table), key, value), entry.line());
        code.release(top);
    }

    private int waitingItems() {
        return code.top() - table - 1;
    }

    private void storeItems() {
        code.add(new AddItems(table, storedItems, waitingItems()));
        storedItems += waitingItems();
        code.release(table + 1);
    }

    /** Rounds a size up to its four highest bits. */
    private static int roundUp(int size) {
        int unit = Math.max(1, Integer.highestOneBit(size) >> (SIZE_PRECISION_BITS - 1));
        return Math.ceilDiv(size, unit) * unit;
    }
}
