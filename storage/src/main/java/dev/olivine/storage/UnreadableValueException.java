package dev.olivine.storage;

import org.jspecify.annotations.Nullable;

/** A value on disk is damaged, or the disk would not give it. The message says where and why. */
public final class UnreadableValueException extends RuntimeException {
    private static final int QUOTED_BYTES = 128;

    public UnreadableValueException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** The same failure, told of a key in a way that is safe in a reply or a log line. */
    UnreadableValueException of(Bytes key) {
        StringBuilder name = new StringBuilder();
        for (int i = 0; i < Math.min(key.length(), QUOTED_BYTES); i++) {
            int b = key.at(i);
            boolean plain = b >= ' ' && b <= '~' && b != '"' && b != '\\';
            name.append(plain ? Character.toString(b) : "\\x%02x".formatted(b));
        }
        return new UnreadableValueException(
                "the value of \"%s\" is unreadable: %s. If that lasts, delete or overwrite the key"
                        .formatted(name, getMessage()),
                getCause());
    }
}
