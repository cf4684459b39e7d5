package dev.olivine.search.vector;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;

/** The type of a vector's elements, with Redis's names. Elements are little-endian. */
public enum VectorType {
    FLOAT32(4),
    FLOAT64(8),
    FLOAT16(2),
    BFLOAT16(2),
    INT8(1),
    UINT8(1);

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

    /** Returns a vector as an index holds it: in ints, the last of which is padded with zeros. */
    static int[] pack(byte[] vector) {
        int[] words = new int[Math.ceilDiv(vector.length, 4)];
        ByteBuffer.wrap(vector).order(LITTLE_ENDIAN).asIntBuffer().get(words, 0, vector.length / 4);
        for (int at = vector.length & ~3; at < vector.length; at++) {
            words[at / 4] |= (vector[at] & 0xff) << (at % 4 * 8);
        }
        return words;
    }

    double element(int[] words, int index) {
        return switch (this) {
            case FLOAT32 -> Float.intBitsToFloat(words[index]);
            case FLOAT64 -> float64(words, 2 * index);
            case FLOAT16 -> Float.float16ToFloat((short) shortAt(words, index));
            case BFLOAT16 -> Float.intBitsToFloat(shortAt(words, index) << 16);
            case INT8 -> (byte) byteAt(words, index);
            case UINT8 -> byteAt(words, index) & 0xff;
        };
    }

    static double float64(int[] words, int at) {
        return Double.longBitsToDouble(((long) words[at + 1] << 32) | (words[at] & 0xffffffffL));
    }

    private static int shortAt(int[] words, int index) {
        return words[index >> 1] >> ((index & 1) * 16);
    }

    private static int byteAt(int[] words, int index) {
        return words[index >> 2] >> ((index & 3) * 8);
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
