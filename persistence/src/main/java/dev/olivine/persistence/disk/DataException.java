package dev.olivine.persistence.disk;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;

/** The data directory cannot be used as it is. The message says why, for the operator. */
public sealed class DataException extends IOException permits UnreadableException {
    public DataException(String message) {
        super(message);
    }

    /** A file is damaged, or holds something that this version cannot read. */
    public static DataException unreadable(Path file, long offset, String cause) {
        return new UnreadableException(file.toString(), offset, cause);
    }

    /** Says what went wrong. Many of the JDK's own messages are only a file's name. */
    public static String describe(IOException failure) {
        String message = String.valueOf(failure.getMessage());
        return switch (failure) {
            case AccessDeniedException _ -> message + ": permission denied";
            case NoSuchFileException _ -> message + ": no such file or directory";
            case NotDirectoryException _, FileAlreadyExistsException _ ->
                    message + ": not a directory";
            default -> failure.getMessage() == null ? failure.toString() : message;
        };
    }
}
