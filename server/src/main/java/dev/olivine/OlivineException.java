package dev.olivine;

import org.jspecify.annotations.Nullable;

/**
 * Olivine could not do what was asked. For a command's error the message is the reply that a Redis
 * client would get, which starts with a code such as {@code ERR}, {@code OOM} or {@code MISCONF}.
 * When opening, syncing, merging or closing fails, the cause is the {@link java.io.IOException}.
 */
public sealed class OlivineException extends RuntimeException permits ConflictException {
    OlivineException(String message) {
        super(message);
    }

    OlivineException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
