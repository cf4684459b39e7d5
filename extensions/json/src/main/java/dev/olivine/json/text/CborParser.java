package dev.olivine.json.text;

import dev.olivine.json.value.JsonBuilder;
import dev.olivine.json.value.JsonException;
import dev.olivine.json.value.JsonKind;
import dev.olivine.json.value.JsonValue;
import dev.olivine.storage.Bytes;

import java.util.Arrays;
import java.util.function.LongConsumer;

/**
 * Reads a document as Redis 8.8 stores it: CBOR (RFC 8949) with definite lengths, in which an array
 * of numbers of one type is a tagged string of little-endian bytes (RFC 8746).
 */
public final class CborParser {
    // The major types.
    private static final int UNSIGNED = 0;
    private static final int NEGATIVE = 1;
    private static final int BYTES = 2;
    private static final int TEXT = 3;
    private static final int ARRAY = 4;
    private static final int MAP = 5;
    private static final int TAG = 6;

    private static final int MAJOR_SHIFT = 5;
    private static final int MINOR_MASK = 0x1F;

    // The minor types.
    private static final int FALSE = 20;
    private static final int TRUE = 21;
    private static final int NULL = 22;
    private static final int ONE_BYTE = 24;
    private static final int TWO_BYTES = 25;
    private static final int FOUR_BYTES = 26;
    private static final int EIGHT_BYTES = 27;

    /** The element types, by their tags. Redis has chosen that of BF16 itself. */
    private enum TypedArray {
        U8(64, 1),
        U16(69, 2),
        U32(70, 4),
        U64(71, 8),
        I8(72, 1),
        I16(77, 2),
        I32(78, 4),
        I64(79, 8),
        F16(84, 2),
        F32(85, 4),
        F64(86, 8),
        BF16(0x10000, 2);

        private final int tag;
        private final int width;

        TypedArray(int tag, int width) {
            this.tag = tag;
            this.width = width;
        }
    }

    private final Bytes data;
    private final JsonBuilder out;
    private int at;

    private CborParser(Bytes data, LongConsumer memory) {
        this.data = data;
        this.out = new JsonBuilder(data.length(), memory);
    }

    /** Parses one value, or throws a {@link JsonException}. */
    public static JsonValue parse(Bytes data, LongConsumer memory) {
        CborParser parser = new CborParser(data, memory);
        parser.value(0);
        if (parser.at < data.length()) {
            throw parser.error("bytes follow the value");
        }
        return parser.out.build();
    }

    private void value(int depth) {
        int head = take(1).at(0);
        long argument = argument(head);
        switch (head >> MAJOR_SHIFT) {
            case UNSIGNED -> out.unsigned(argument);
            case NEGATIVE -> {
                if (argument < 0) {
                    throw error("an integer is out of range");
                }
                out.integer(~argument);
            }
            case BYTES -> throw error("a string of bytes has no tag");
            case TEXT -> out.string(utf8(take(argument)));
            case ARRAY -> container(JsonKind.ARRAY, argument, depth + 1);
            case MAP -> container(JsonKind.OBJECT, argument, depth + 1);
            case TAG -> typedArray(argument, depth + 1);
            default -> simple(head & MINOR_MASK, argument);
        }
    }

    private void container(JsonKind kind, long count, int depth) {
        long mark = begin(depth);
        for (long left = count; left != 0; left--) {
            if (kind == JsonKind.OBJECT) {
                out.name(utf8(string(TEXT)));
            }
            value(depth);
        }
        out.end(mark, kind, (int) count);
    }

    private void simple(int minor, long bits) {
        switch (minor) {
            case FALSE, TRUE -> out.bool(minor == TRUE);
            case NULL -> out.nullValue();
            case TWO_BYTES -> out.number(finite(Float.float16ToFloat((short) bits)));
            case FOUR_BYTES -> out.number(finite(Float.intBitsToFloat((int) bits)));
            case EIGHT_BYTES -> out.number(finite(Double.longBitsToDouble(bits)));
            default -> throw error("a simple value is not JSON's");
        }
    }

    private void typedArray(long tag, int depth) {
        TypedArray type =
                Arrays.stream(TypedArray.values())
                        .filter(each -> each.tag == tag)
                        .findAny()
                        .orElseThrow(() -> error("the tag " + tag + " is unknown"));
        Bytes elements = string(BYTES);
        if (elements.length() % type.width != 0) {
            throw error("an array ends within an element");
        }
        long mark = begin(depth);
        for (int from = 0; from < elements.length(); from += type.width) {
            long bits = 0;
            for (int i = type.width - 1; i >= 0; i--) {
                bits = (bits << Byte.SIZE) | elements.at(from + i);
            }
            element(type, bits);
        }
        out.end(mark, JsonKind.ARRAY, elements.length() / type.width);
    }

    private void element(TypedArray type, long bits) {
        int spareBits = Long.SIZE - Byte.SIZE * type.width;
        switch (type) {
            case U8, U16, U32, U64 -> out.unsigned(bits);
            case I8, I16, I32, I64 -> out.integer((bits << spareBits) >> spareBits);
            case F16 -> FloatPrecision.FP16.add(finite(Float.float16ToFloat((short) bits)), out);
            case BF16 ->
                    FloatPrecision.BF16.add(
                            finite(Float.intBitsToFloat((int) bits << Short.SIZE)), out);
            case F32 -> FloatPrecision.FP32.add(finite(Float.intBitsToFloat((int) bits)), out);
            case F64 -> out.number(finite(Double.longBitsToDouble(bits)));
        }
    }

    private long begin(int depth) {
        if (depth > JsonValue.MAX_DEPTH) {
            throw error("it is nested too deeply");
        }
        return out.begin();
    }

    private Bytes string(int major) {
        int head = take(1).at(0);
        if (head >> MAJOR_SHIFT != major) {
            throw error("a string is missing");
        }
        return take(argument(head));
    }

    private long argument(int head) {
        int minor = head & MINOR_MASK;
        if (minor < ONE_BYTE) {
            return minor;
        } else if (minor > EIGHT_BYTES) {
            throw error("a length is not definite");
        }
        Bytes bytes = take(1L << (minor - ONE_BYTE));
        long argument = 0;
        for (int i = 0; i < bytes.length(); i++) {
            argument = (argument << Byte.SIZE) | bytes.at(i);
        }
        return argument;
    }

    private Bytes take(long length) {
        if (length < 0 || length > data.length() - at) {
            throw error("it ends too soon");
        }
        at += (int) length;
        return data.slice(at - (int) length, at);
    }

    private Bytes utf8(Bytes text) {
        if (!JsonStringRules.isUtf8(text)) {
            throw error("a string is not UTF-8");
        }
        return text;
    }

    private double finite(double number) {
        if (!Double.isFinite(number)) {
            throw error("a number is not finite");
        }
        return number;
    }

    private JsonException error(String problem) {
        return new JsonException("at offset " + at + " of its CBOR, " + problem);
    }
}
