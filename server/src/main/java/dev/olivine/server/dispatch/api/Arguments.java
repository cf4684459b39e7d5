package dev.olivine.server.dispatch.api;

import dev.olivine.protocol.Integers;
import dev.olivine.protocol.Request;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;

/** A cursor over a request's arguments. Reading past the last is a syntax error. */
public interface Arguments {
    String NOT_AN_INTEGER = "value is not an integer or out of range";

    Request request();

    boolean hasNext();

    int remaining();

    /** Returns the index of the next word. The command's name is word 0. */
    int position();

    void seek(int position);

    Key nextKey();

    /** Returns a view of the request's bytes, which is good until the command ends. */
    Bytes nextBytes();

    /** Reads a name, an option or a setting, of at most 64 KB. Keys and values are not text. */
    String nextText();

    default long nextLong() {
        return nextLong(NOT_AN_INTEGER);
    }

    default long nextLong(String errorMessage) {
        return parseLong(nextBytes(), errorMessage);
    }

    /** Reads the number of a database that exists. */
    default int nextDatabase() {
        long index = nextLong();
        if (index != (int) index) {
            throw CommandException.error(
                    "value is out of range, value must between -2147483648 and 2147483647");
        }
        return checkDatabase(index);
    }

    /** Returns the database that a client's number stands for, or throws if there is none. */
    int checkDatabase(long index);

    /** Steps over the next word if it is this keyword, in any letter case. */
    boolean accept(String keyword);

    default void expectEnd() {
        if (hasNext()) {
            throw CommandException.syntax();
        }
    }

    /** Makes a key that is not an argument. Only a command that locks every shard can use it. */
    Key key(Bytes name);

    /** Returns a view of one word of a request. */
    static Bytes word(Request request, int index) {
        return new Bytes(request.data(), request.offset(index), request.length(index));
    }

    static long parseLong(Bytes text) {
        return parseLong(text, NOT_AN_INTEGER);
    }

    static long parseLong(Bytes text, String errorMessage) {
        try {
            return Integers.parse(text.array(), text.offset(), text.length());
        } catch (NumberFormatException e) {
            throw CommandException.error(errorMessage);
        }
    }
}
