package dev.olivine.search.expression;

import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.source.SourceDocument;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/** The FILTER of FT.CREATE. A document for which it gives an error is left out. */
public final class DocumentFilter {
    /** The property that holds a document's key. */
    public static final String KEY_PROPERTY = "__key";

    /** It runs with a shard locked and has no timeout, so its work on one document is limited. */
    private static final long MAX_STEPS = 1 << 20;

    private static final long MAX_BYTES = 16 << 20;

    private final IndexDefinition index;
    private final List<String> properties = new ArrayList<>();
    private final @Nullable RowExpression expression;

    public DocumentFilter(IndexDefinition index) {
        this.index = index;
        String text = index.rule().filter();
        expression = text == null ? null : RowExpressionParser.parse(text, this::slotOf);
    }

    /** Throws a {@link CommandException} if an index has a filter that is not valid. */
    public static void check(IndexDefinition index) {
        String text = index.rule().filter();
        if (text != null) {
            RowExpressionParser.parse(text, name -> 0);
        }
    }

    public boolean test(Bytes key, SourceDocument source) {
        try {
            return expression == null
                    || RowValues.isTrue(expression.evaluate(new DocumentInputs(key, source)));
        } catch (CommandException notComputable) {
            return false;
        }
    }

    private int slotOf(String name) {
        if (!properties.contains(name)) {
            properties.add(name);
        }
        return properties.indexOf(name);
    }

    private final class DocumentInputs implements RowExpression.RowInputs {
        private final @Nullable Object[] values = new Object[properties.size()];
        private long steps;
        private long bytes;

        DocumentInputs(Bytes key, SourceDocument source) {
            for (int slot = 0; slot < values.length; slot++) {
                String name = properties.get(slot);
                FieldDefinition field = index.field(name);
                values[slot] =
                        name.equals(KEY_PROPERTY)
                                ? key
                                : RowValues.read(
                                        source,
                                        index.pathOf(name),
                                        field != null && field.type() == FieldType.NUMERIC);
            }
        }

        @Override
        public @Nullable Object get(int slot) {
            return values[slot];
        }

        @Override
        public void step(long count) {
            steps += count;
            if (steps > MAX_STEPS || bytes > MAX_BYTES) {
                throw CommandException.error("the filter takes too much work");
            }
        }

        @Override
        public void spend(long count) {
            bytes += count;
            step(0);
        }

        @Override
        public boolean comparesMissing() {
            return true;
        }
    }
}
