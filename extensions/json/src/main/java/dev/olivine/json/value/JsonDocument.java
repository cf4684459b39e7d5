package dev.olivine.json.value;

import dev.olivine.storage.table.ArraySizes;

import org.jspecify.annotations.Nullable;

/**
 * What a key of the JSON type holds. The lock of the key's shard guards it.
 *
 * <p>A large document is an immutable value, which a {@link #copy} shares. A small one is an array
 * of its own, which each new version overwrites: the version then dies young, and an edit leaves
 * the collector nothing to promote.
 */
public final class JsonDocument {
    /** The largest that a client can make a document. Its text is then below 512 MB. */
    public static final int MAX_BYTES = 64 << 20;

    /** Saving or loading a document briefly takes about this many times its text besides. */
    private static final int TRANSFER_FACTOR = 3;

    /** A control character or a {@code false} takes one byte of heap, and six of text. */
    private static final int MAX_TEXT_FACTOR = 6;

    private static final int OBJECT_BYTES = 32;
    private static final int SLACK_BYTES = 16;
    private static final byte[] NOT_PACKED = {};

    private byte[] packed = NOT_PACKED;
    private @Nullable JsonValue large;
    private long discardedBytes;

    public JsonDocument(JsonValue root) {
        replace(root, 0);
    }

    public static JsonException tooLarge() {
        return new JsonException(
                "ERR a JSON document may take at most " + (MAX_BYTES >> 20) + " MB");
    }

    /**
     * Returns the room that must be kept, beyond what is always spare, to save and load a value.
     */
    public static long transferBytes(JsonValue root) {
        long heap = root.heapBytes();
        if (TRANSFER_FACTOR * MAX_TEXT_FACTOR * heap <= ArraySizes.SPARE_LOAD_BYTES) {
            return 0;
        }
        long bytes = TRANSFER_FACTOR * Math.max(heap, root.maxTextBytes());
        return Math.max(bytes - ArraySizes.SPARE_LOAD_BYTES, 0);
    }

    /** Returns {@link #transferBytes(JsonValue)} for this document. */
    public long transferBytes() {
        return large == null ? 0 : transferBytes(large);
    }

    /** Returns a view that is good until the document changes. To keep one, take it from a copy. */
    public JsonValue root() {
        return large != null ? large : new PackedJson(packed, 0);
    }

    /** Returns an equal document, for the price of copying at most a kilobyte. */
    public JsonDocument copy() {
        return new JsonDocument(root());
    }

    /** Takes a new version, and a bound on how much of the old one that does not share. */
    public void replace(JsonValue root, long unsharedBytes) {
        discardedBytes += unsharedBytes;
        if (root instanceof PackedJson small && small.isSmall()) {
            int length = small.length();
            if (length > packed.length || length < packed.length / 2 - SLACK_BYTES) {
                // A document that has changed its size once is likely to do so again.
                int capacity = packed.length == 0 ? length : length + length / 4 + SLACK_BYTES;
                packed = new byte[Math.ceilDiv(capacity, Long.BYTES) * Long.BYTES];
            }
            System.arraycopy(small.data, small.start, packed, 0, length);
            if (large != null) {
                large = null;
            }
        } else {
            packed = NOT_PACKED;
            large = root;
        }
    }

    /** Returns a small document's array, to a caller that holds no lock and only prefetches it. */
    public byte @Nullable [] guessArray() {
        return packed;
    }

    public long heapBytes() {
        return copyBytes() + (large == null ? 0 : large.heapBytes());
    }

    /** Returns what {@link #copy} allocates. */
    public long copyBytes() {
        return OBJECT_BYTES + (large == null ? ArraySizes.heapBytesOfCopy(packed.length) : 0);
    }

    /** Returns the total of what the document has stopped using, which a copy may still hold. */
    public long discardedBytes() {
        return discardedBytes;
    }
}
