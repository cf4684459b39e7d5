package dev.olivine.search.query;

import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.search.vector.VectorSpec;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.Locale;

/**
 * What KNN and VECTOR_RANGE have in common.
 *
 * @param distanceName the field in which results show their distance, or null if they do not
 */
public record VectorClause(
        FieldDefinition field,
        Bytes vector,
        @Nullable String distanceName,
        int efRuntime,
        double epsilon) {
    /** Makes a clause with the field's defaults. */
    public VectorClause(FieldDefinition field, Bytes vector, @Nullable String distanceName) {
        this(
                field,
                vector,
                distanceName,
                field.vectorSpec().efRuntime(),
                field.vectorSpec().epsilon());
    }

    /** Returns the clause with one attribute set, whose name may be in any case. */
    public VectorClause with(String attribute, String value) {
        double number = SearchArguments.number(Utf8.bytes(value));
        return switch (attribute.toUpperCase(Locale.ROOT)) {
            case "AS", "YIELD_DISTANCE_AS" ->
                    new VectorClause(field, vector, value, efRuntime, epsilon);
            case "EF_RUNTIME" -> {
                require(
                        number >= 1
                                && number <= VectorSpec.MAX_EF_RUNTIME
                                && number == (int) number,
                        attribute);
                yield new VectorClause(field, vector, distanceName, (int) number, epsilon);
            }
            case "EPSILON" -> {
                require(number > 0 && Double.isFinite(number), attribute);
                yield new VectorClause(field, vector, distanceName, efRuntime, number);
            }
            // These steer how Redis runs a filtered search. Here the index decides.
            case "HYBRID_POLICY" -> {
                require(
                        value.equalsIgnoreCase("BATCHES") || value.equalsIgnoreCase("ADHOC_BF"),
                        attribute);
                yield this;
            }
            case "BATCH_SIZE", "SHARD_K_RATIO" -> {
                require(number > 0, attribute);
                yield this;
            }
            default ->
                    throw SearchArguments.refusal(
                            "Error parsing vector similarity parameters: Invalid option %s",
                            attribute);
        };
    }

    private static void require(boolean isValid, String attribute) {
        if (!isValid) {
            throw SearchArguments.refusal(
                    "Error parsing vector similarity parameters: Invalid value was given for %s",
                    attribute);
        }
    }
}
