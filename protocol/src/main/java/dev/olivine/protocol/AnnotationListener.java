package dev.olivine.protocol;

/** Hears of the lines in an append-only file that start with '#'. */
public interface AnnotationListener {
    /** Takes a line with its line end. The bytes are good only during the call. */
    void accept(byte[] bytes, int offset, int length);
}
