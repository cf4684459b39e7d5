package dev.olivine.search.vector;

/** A vector or an index's parameter was refused. The message is meant for the client. */
public final class InvalidVectorException extends IllegalArgumentException {
    InvalidVectorException(String message) {
        super(message);
    }
}
