package dev.olivine.persistence.backlog;

/**
 * A place in a replication stream, between two of its units. Only one run of one server ever
 * extends the stream under a given id, so an id and an offset name one state of the data.
 *
 * @param id the replication id, 40 letters and digits
 * @param offset how many bytes of the stream the data reflects
 * @param database the one that the stream has selected there
 */
public record StreamPosition(String id, long offset, int database) {
    public static final int ID_LENGTH = 40;

    /** For data that is not known to be part of any stream. */
    public static final StreamPosition NONE = new StreamPosition("0".repeat(ID_LENGTH), 0, 0);

    public boolean isKnown() {
        return !id.equals(NONE.id);
    }

    /** Returns whether some text has the form of a replication id. */
    public static boolean isId(String text) {
        return text.matches("\\p{Alnum}{" + ID_LENGTH + "}");
    }
}
