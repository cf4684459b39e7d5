package dev.olivine;

/**
 * A key that a {@link Batch} had read changed or expired before its commit. Nothing was written.
 */
public final class ConflictException extends OlivineException {
    ConflictException() {
        super(
                "A key that this batch read has changed since, so nothing was written. Do the work"
                        + " again in a new batch");
    }
}
