package dev.olivine.search.expression;

import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import java.util.List;

/** The values that a function is called with. */
record FunctionCall(String name, List<Object> values, RowExpression.RowInputs row) {
    private static final int MAX_RESULT_BYTES = 16 << 20;

    int count() {
        return values.size();
    }

    Object get(int index) {
        return values.get(index);
    }

    Bytes string(int index) {
        if (get(index) instanceof Bytes text) {
            return text;
        }
        throw wrongType(index, "string");
    }

    int integer(int index) {
        if (get(index) instanceof Double number) {
            return number.intValue();
        }
        throw wrongType(index, "number");
    }

    /** Makes sure of the memory for a string that the function makes. */
    void allocate(long bytes) {
        if (bytes > MAX_RESULT_BYTES) {
            throw CommandException.error("a function can make a string of at most 16 MB");
        }
        row.spend(bytes);
    }

    private CommandException wrongType(int index, String type) {
        return new CommandException(
                "Invalid type for argument "
                        + index
                        + " in function '"
                        + name
                        + "'. Expected "
                        + type);
    }
}
