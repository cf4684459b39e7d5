package dev.olivine.json.value;

/**
 * Refuses a text, a path or an edit. The message is the whole error reply, as RedisJSON words it.
 */
public final class JsonException extends RuntimeException {
    public JsonException(String reply) {
        super(reply, null, false, false);
    }

    public String reply() {
        return String.valueOf(getMessage());
    }
}
