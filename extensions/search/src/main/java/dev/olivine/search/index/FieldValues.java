package dev.olivine.search.index;

import dev.olivine.search.schema.Coordinates;
import dev.olivine.search.schema.DocumentRule.KeyType;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.FieldType;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.text.Utf8;
import dev.olivine.search.vector.InvalidVectorException;
import dev.olivine.search.vector.VectorSpec;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * What one field of a document holds, in the form for its type. The other forms are empty.
 *
 * @param numbers for a GEO field, longitudes and latitudes in turns
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared, and a document keeps the array.
record FieldValues(List<String> texts, double[] numbers, List<byte[]> vectors) {
    private static final double[] NO_NUMBERS = {};

    /** A value does not suit its field, which keeps the whole document out of the index. */
    static final class UnsuitableValueException extends Exception {
        UnsuitableValueException(FieldDefinition field, String reason) {
            super(
                    "Invalid "
                            + field.type()
                            + " value for the field '"
                            + Utf8.excerpt(field.name())
                            + "': "
                            + reason,
                    null,
                    false,
                    false);
        }
    }

    static FieldValues of(FieldDefinition field, List<Object> values, KeyType keyType)
            throws UnsuitableValueException {
        return switch (field.type()) {
            case TEXT, TAG -> new FieldValues(texts(field, values), NO_NUMBERS, List.of());
            case NUMERIC -> new FieldValues(List.of(), numbers(field, values, keyType), List.of());
            case GEO -> new FieldValues(List.of(), points(field, values), List.of());
            case VECTOR -> new FieldValues(List.of(), NO_NUMBERS, vectors(field, values, keyType));
        };
    }

    boolean isMissing() {
        return texts.isEmpty() && numbers.length == 0 && vectors.isEmpty();
    }

    /** Returns what an {@link IndexedDocument} keeps of it. */
    @Nullable Object kept(FieldDefinition field) {
        if (numbers.length > 0) {
            return numbers;
        }
        return field.has(FieldFlag.SORTABLE) && !texts.isEmpty()
                ? field.sortKey(texts.getFirst())
                : null;
    }

    /** Puts the elements of arrays in their place. */
    private static List<Object> flatten(List<Object> values) {
        List<Object> flat = new ArrayList<>(values.size());
        for (Object value : values) {
            if (value instanceof List<?> elements) {
                flat.addAll(elements);
            } else {
                flat.add(value);
            }
        }
        return flat;
    }

    private static List<String> texts(FieldDefinition field, List<Object> values)
            throws UnsuitableValueException {
        List<String> texts = new ArrayList<>(values.size());
        for (Object value : flatten(values)) {
            if (value instanceof Bytes bytes) {
                texts.add(Utf8.text(bytes));
            } else if (value instanceof Boolean && field.type() == FieldType.TAG) {
                texts.add(value.toString());
            } else {
                throw new UnsuitableValueException(field, "it is not a string");
            }
        }
        return texts;
    }

    private static double[] numbers(FieldDefinition field, List<Object> values, KeyType keyType)
            throws UnsuitableValueException {
        List<Object> flat = flatten(values);
        double[] numbers = new double[flat.size()];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] =
                    switch (flat.get(i)) {
                        case Number number -> number.doubleValue() + 0.0;
                        case Bytes text when keyType == KeyType.HASH ->
                                SearchArguments.number(text);
                        default -> Double.NaN;
                    };
            if (Double.isNaN(numbers[i])) {
                throw new UnsuitableValueException(field, "it is not a number");
            }
        }
        return numbers;
    }

    private static double[] points(FieldDefinition field, List<Object> values)
            throws UnsuitableValueException {
        List<String> texts = texts(field, values);
        double[] points = new double[2 * texts.size()];
        for (int i = 0; i < texts.size(); i++) {
            String[] parts = texts.get(i).strip().split("[, ]++", 3);
            for (int axis = 0; axis < 2; axis++) {
                points[2 * i + axis] =
                        parts.length == 2
                                ? SearchArguments.number(Utf8.bytes(parts[axis]))
                                : Double.NaN;
            }
            if (!new Coordinates(points[2 * i], points[2 * i + 1]).isValid()) {
                throw new UnsuitableValueException(field, "it is not a longitude and a latitude");
            }
        }
        return points;
    }

    private static List<byte[]> vectors(FieldDefinition field, List<Object> values, KeyType keyType)
            throws UnsuitableValueException {
        VectorSpec spec = field.vectorSpec();
        // A path such as $.v[*] gives the numbers of one vector.
        boolean areElements = !values.isEmpty() && values.getFirst() instanceof Number;
        List<byte[]> vectors = new ArrayList<>();
        try {
            for (Object value : areElements ? List.<Object>of(values) : values) {
                byte[] vector =
                        keyType == KeyType.HASH
                                ? ((Bytes) value).array()
                                : spec.type().encode(numbers(field, List.of(value), keyType));
                spec.check(vector);
                vectors.add(vector);
            }
        } catch (InvalidVectorException e) {
            throw new UnsuitableValueException(field, String.valueOf(e.getMessage()));
        }
        return vectors;
    }
}
