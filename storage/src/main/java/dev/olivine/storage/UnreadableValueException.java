package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/** A value on disk is damaged, or the disk would not give it. The message says where and why. */
public final class UnreadableValueException extends RuntimeException {
    public UnreadableValueException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Returns this failure with its key named, in a form that is safe in a reply or a log line. */
    public UnreadableValueException of(Bytes key) {
        return new UnreadableValueException(
                "the value of %s is unreadable: %s. If that lasts, delete or overwrite the key"
                        .formatted(UserData.quote(key), getMessage()),
                getCause());
    }
}
