package dev.olivine.search.expression;

import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.source.SourceDocument;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/**
 * The values of expressions. Each is a {@code Double}, {@code Bytes}, a {@code List} of values, or
 * {@link #NULL}.
 */
public final class RowValues {
    private enum NullValue {
        NULL
    }

    /** A value that is there and is null, unlike that of a field that a row lacks. */
    public static final Object NULL = NullValue.NULL;

    private static final MathContext DIGITS = new MathContext(12, RoundingMode.HALF_EVEN);
    private static final int OBJECT_BYTES = 40;

    private RowValues() {}

    public static Double of(boolean truth) {
        return truth ? 1.0 : 0.0;
    }

    public static boolean isNull(Object value) {
        return value instanceof NullValue;
    }

    public static boolean isTrue(Object value) {
        return switch (value) {
            case Double number -> number != 0;
            case Bytes text -> text.length() > 0;
            case List<?> list -> !list.isEmpty();
            default -> false;
        };
    }

    /** Returns the number that a value is or spells, or null. */
    public static @Nullable Double number(@Nullable Object value) {
        if (value instanceof Bytes text) {
            double number = SearchArguments.number(text);
            return Double.isNaN(number) ? null : number;
        }
        return value instanceof Double number ? number : null;
    }

    /** Returns a string or a number as text, and anything else as empty text. */
    public static Bytes text(Object value) {
        return switch (value) {
            case Bytes text -> text;
            case Double number -> Bytes.of(format(number));
            default -> Bytes.EMPTY;
        };
    }

    /**
     * Orders values. Null is least, a list counts as its first element, and a string beside a
     * number is read as one if it can be.
     */
    public static int compare(Object first, Object second) {
        if (first instanceof List<?> list) {
            return compare(list.isEmpty() ? NULL : list.getFirst(), second);
        } else if (second instanceof List<?> list) {
            return compare(first, list.isEmpty() ? NULL : list.getFirst());
        } else if (isNull(first) || isNull(second)) {
            return Boolean.compare(isNull(second), isNull(first));
        } else if (first instanceof Double || second instanceof Double) {
            Double one = number(first);
            Double other = number(second);
            if (one != null && other != null) {
                return Double.compare(one + 0.0, other + 0.0); // The sums turn -0 into 0.
            }
        }
        return text(first).compareTo(text(second));
    }

    /** Returns roughly what it takes to keep a value. */
    public static long heapBytes(@Nullable Object value) {
        long bytes = OBJECT_BYTES;
        if (value instanceof Bytes text) {
            bytes += text.length();
        } else if (value instanceof List<?> list) {
            for (Object element : list) {
                bytes += heapBytes(element);
            }
        }
        return bytes;
    }

    /** Returns a field of a document as a value, or null if the document lacks it. */
    public static @Nullable Object read(SourceDocument source, String path, boolean isNumeric) {
        List<Object> values = source.values(path);
        if (values.isEmpty()) {
            return null;
        }
        return switch (values.getFirst()) {
            case Number number -> number.doubleValue();
            case Boolean truth -> of(truth);
            case Bytes text ->
                    isNumeric ? Objects.<Object>requireNonNullElse(number(text), text) : text;
            default -> source.display(path, 1);
        };
    }

    /** Gives a whole number in full, and any other as C's {@code %.12g} does. */
    private static String format(double number) {
        if (!Double.isFinite(number)) {
            return Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf";
        } else if (number == Math.rint(number) && Math.abs(number) < 0x1p63) {
            return Long.toString((long) number);
        }
        BigDecimal rounded = new BigDecimal(number).round(DIGITS).stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        return exponent >= -4 && exponent < DIGITS.getPrecision()
                ? rounded.toPlainString()
                : String.format(
                        Locale.ROOT,
                        "%se%+03d",
                        rounded.scaleByPowerOfTen(-exponent).toPlainString(),
                        exponent);
    }
}
