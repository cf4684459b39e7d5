package dev.olivine.search.source;

import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.List;
import java.util.Map;

/**
 * A hash or a JSON document. It is valid only while its shard is locked, but what it returns is a
 * copy.
 */
public interface SourceDocument {
    /** Stands for a JSON object among {@link #values}. */
    Object JSON_OBJECT = new Object();

    /**
     * Returns what a field or a path holds, which is nothing if it is absent or null. Each value is
     * {@code Bytes} for a string, and in JSON may be a {@code Long}, a {@code Double}, a {@code
     * Boolean}, {@link #JSON_OBJECT}, or a {@code List} of values.
     */
    List<Object> values(String path);

    /** Returns a field or a path as a reply shows it, or null if it is absent. */
    @Nullable Bytes display(String path, int dialect);

    /**
     * Returns all of it as a reply shows it: a hash's fields, or a JSON document under {@code $}.
     */
    Map<Bytes, Bytes> displayAll(int dialect);

    /**
     * Returns a time before which neither the key nor a field that has been read expires, or {@code
     * Long.MAX_VALUE}.
     */
    long deadline();
}
