package dev.olivine.search.vector;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;

/** The type of a vector's elements, with Redis's names. Elements are little-endian. */
public enum VectorType {
    FLOAT32(4),
    FLOAT64(8),
    FLOAT16(2),
    BFLOAT16(2),
    INT8(1),
    UINT8(1);

    private static final VarHandle SHORTS =
            MethodHandles.byteArrayViewVarHandle(short[].class, LITTLE_ENDIAN);
    private static final VarHandle FLOATS =
            MethodHandles.byteArrayViewVarHandle(float[].class, LITTLE_ENDIAN);
    private static final VarHandle DOUBLES =
            MethodHandles.byteArrayViewVarHandle(double[].class, LITTLE_ENDIAN);

    private final int elementBytes;

    VectorType(int elementBytes) {
        this.elementBytes = elementBytes;
    }

    /** Returns the length of one element. */
    public int elementBytes() {
        return elementBytes;
    }

    /**
     * Returns the vector of this type that is nearest to some numbers, such as a JSON array's.
     *
     * @throws InvalidVectorException if the type is an integer's, and a number does not fit it
     */
    public byte[] encode(double[] elements) {
        ByteBuffer vector =
                ByteBuffer.allocate(elements.length * elementBytes).order(LITTLE_ENDIAN);
        for (double element : elements) {
            switch (this) {
                case FLOAT32 -> vector.putFloat((float) element);
                case FLOAT64 -> vector.putDouble(element);
                case FLOAT16 -> vector.putShort(Float.floatToFloat16((float) element));
                case BFLOAT16 -> vector.putShort(toBfloat16((float) element));
                case INT8 -> vector.put(toByte(element, -128, 127));
                case UINT8 -> vector.put(toByte(element, 0, 255));
            }
        }
        return vector.array();
    }

    double element(byte[] vector, int index) {
        return switch (this) {
            case FLOAT32 -> float32(vector, index * 4);
            case FLOAT64 -> (double) DOUBLES.get(vector, index * 8);
            case FLOAT16 -> Float.float16ToFloat((short) SHORTS.get(vector, index * 2));
            case BFLOAT16 -> Float.intBitsToFloat((short) SHORTS.get(vector, index * 2) << 16);
            case INT8 -> vector[index];
            case UINT8 -> vector[index] & 0xff;
        };
    }

    boolean isFinite(byte[] vector) {
        for (int i = 0, count = vector.length / elementBytes; i < count; i++) {
            if (!Double.isFinite(element(vector, i))) {
                return false;
            }
        }
        return true;
    }

    static float float32(byte[] vector, int offset) {
        return (float) FLOATS.get(vector, offset);
    }

    /** Keeps the upper half of the bits, and rounds a tie to the even neighbour. */
    private static short toBfloat16(float value) {
        int bits = Float.floatToIntBits(value);
        return (short) ((bits + 0x7fff + ((bits >>> 16) & 1)) >>> 16);
    }

    private byte toByte(double element, int min, int max) {
        if (element != Math.rint(element) || element < min || element > max) {
            throw new InvalidVectorException(
                    "vector has an element that does not fit " + this + ".");
        }
        return (byte) (int) element;
    }
}
