package dev.olivine.persistence.backlog;

import dev.olivine.persistence.log.EffectEncoder;
import dev.olivine.persistence.log.Effects;

/** Turns a primary's own writes and messages into its stream. The backlog's lock guards it. */
final class StreamEncoder extends EffectEncoder {
    private static final int BUFFER_BYTES = 16 * 1024;

    private final Backlog backlog;
    private final EncodedUnits.RunSink sink;

    /** The database that the stream has selected, even while {@link #selectAfresh} hides it. */
    private int lastDatabase;

    StreamEncoder(Backlog backlog) {
        this.backlog = backlog;
        this.sink = backlog::append;
    }

    int lastDatabase() {
        return lastDatabase;
    }

    /** Makes the next write begin with a SELECT, for a reader that does not know the database. */
    void selectAfresh(int selected) {
        lastDatabase = selected;
        database = NO_DATABASE;
    }

    void appendUnit(Effects effects) {
        putUnit(effects);
        lastDatabase = database;
        flush();
    }

    void appendMessages(Effects messages) {
        putMessages(messages);
        flush();
    }

    void appendUnits(EncodedUnits units) {
        units.copyTo(sink, database);
        database = units.database();
        lastDatabase = database;
    }

    void appendMessages(EncodedUnits messages) {
        messages.copyTo(sink, NO_DATABASE);
    }

    @Override
    protected void makeRoom(int wantedBytes) {
        flush();
        if (buffer.length == 0) {
            buffer = new byte[BUFFER_BYTES];
        }
    }

    private void flush() {
        if (filled > 0) {
            backlog.append(buffer, 0, filled);
            filled = 0;
        }
    }
}
