package dev.olivine.json.text;

import dev.olivine.json.value.JsonBuilder;

import java.math.BigDecimal;
import java.math.MathContext;

/**
 * The formats that JSON.SET's option FPHA rounds an array's numbers to.
 *
 * <p>A rounded number is kept as the shortest decimal that rounds to it again. That is what Redis
 * prints for it, it takes few bytes, and a document is then no more than its text says.
 */
public enum FloatPrecision {
    BF16,
    FP16,
    FP32,
    FP64;

    private static final int MAX_HALF_DIGITS = 5;

    /** Returns the nearest number of this format, which may be infinite. */
    double round(double value) {
        return switch (this) {
            case BF16 -> {
                int bits = Float.floatToRawIntBits((float) value);
                yield Float.intBitsToFloat(
                        (bits + 0x7FFF + ((bits >>> Short.SIZE) & 1)) & 0xFFFF0000);
            }
            case FP16 -> Float.float16ToFloat(Float.floatToFloat16((float) value));
            case FP32 -> (float) value;
            case FP64 -> value;
        };
    }

    /** Adds a finite number of this format. */
    void add(double value, JsonBuilder out) {
        if (this == FP64) {
            out.number(value);
        } else {
            JsonParser.addNumber(
                    this == FP32 ? Float.toString((float) value) : halfText(value), out);
        }
    }

    private String halfText(double value) {
        for (int digits = 1; digits <= MAX_HALF_DIGITS && value != Math.rint(value); digits++) {
            BigDecimal shorter = new BigDecimal(value).round(new MathContext(digits));
            if (round(shorter.doubleValue()) == value) {
                return shorter.toPlainString();
            }
        }
        return Double.toString(value);
    }
}
