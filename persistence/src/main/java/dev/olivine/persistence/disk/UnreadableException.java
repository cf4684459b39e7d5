package dev.olivine.persistence.disk;

/** Bytes are damaged, or hold something that this version cannot read. */
public final class UnreadableException extends DataException {
    private final long offset;
    private final String reason;

    /** Takes the name of the file, or of whatever else the bytes came from. */
    public UnreadableException(String source, long offset, String reason) {
        super(
                "Cannot read %s at offset %d: %s. Nothing was changed; see \"When a start is refused\" in docs/operate/persistence.md."
                        .formatted(source, offset, reason));
        this.offset = offset;
        this.reason = reason;
    }

    public long offset() {
        return offset;
    }

    public String reason() {
        return reason;
    }
}
