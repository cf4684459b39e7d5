package dev.olivine.storage;

/** A key was asked for as one type, and holds another. Nothing was changed by that request. */
public final class WrongTypeException extends RuntimeException {
    public WrongTypeException() {
        super("Operation against a key holding the wrong kind of value", null, false, false);
    }
}
