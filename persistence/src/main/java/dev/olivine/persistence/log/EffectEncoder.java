package dev.olivine.persistence.log;

import dev.olivine.protocol.Integers;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.value.Entry;

import java.util.Objects;

/**
 * Encodes the effects of units as RESP, the form in which the append-only file, a Raft log and the
 * replication stream all carry them. A unit of several effects is put between MULTI and EXEC, so
 * that whoever reads it applies all of it or none.
 *
 * <p>The encoder fills {@link #buffer}, and calls {@link #makeRoom} when that is full. So a
 * subclass decides only where the bytes lie, and a word of any length is copied once, straight to
 * its place. One thread at a time may use an encoder.
 */
public abstract class EffectEncoder {
    /** The value of {@link #database} when the next unit must select one. */
    protected static final int NO_DATABASE = -1;

    private static final int MAX_LINE_BYTES = 1 + Integers.MAX_LENGTH + 2;
    private static final Bytes MULTI = Bytes.of("*1\r\n$5\r\nMULTI\r\n");
    private static final Bytes EXEC = Bytes.of("*1\r\n$4\r\nEXEC\r\n");
    private static final Bytes SET = Bytes.of("*3\r\n$3\r\nSET\r\n");
    private static final Bytes TIMED_SET = Bytes.of("*5\r\n$3\r\nSET\r\n");
    private static final Bytes PXAT = Bytes.of("$4\r\nPXAT\r\n");
    protected static final Bytes SELECT = Bytes.of("*2\r\n$6\r\nSELECT\r\n");
    private static final Bytes NEWLINE = Bytes.of("\r\n");

    /** The array that is being filled. */
    protected byte[] buffer = {};

    /** The index in {@link #buffer} of the next byte. */
    protected int filled;

    /** The database that the bytes so far leave selected. */
    protected int database = NO_DATABASE;

    /** Holds a line or a number while it is put together. */
    private final byte[] scratch = new byte[2 * MAX_LINE_BYTES];

    /**
     * Replaces the full {@link #buffer} with one that has room for at least one more byte.
     *
     * @param wantedBytes how many bytes are about to be written
     */
    protected abstract void makeRoom(int wantedBytes);

    /**
     * Is told that a stored string's value has just been encoded.
     *
     * @param bytesBack how far before the next byte the value begins
     */
    protected void valueEncoded(Entry entry, long bytesBack) {}

    /** Encodes a unit, with a SELECT wherever the database changes. */
    protected final void putUnit(Effects effects) {
        boolean several = effects.size() > 1;
        if (several) {
            select(effects.get(0).database());
            put(MULTI);
        }
        for (int i = 0; i < effects.size(); i++) {
            Effects.Effect effect = effects.get(i);
            if (includes(effect.database())) {
                select(effect.database());
                putEffect(effect);
            }
        }
        if (several) {
            put(EXEC);
        }
    }

    /** Encodes commands that change no data, and so need no database and no transaction. */
    protected final void putMessages(Effects messages) {
        for (int i = 0; i < messages.size(); i++) {
            putEffect(messages.get(i));
        }
    }

    /** Returns whether the effects in a database belong in these bytes. */
    protected boolean includes(int index) {
        return true;
    }

    /** Encodes a SELECT, unless the database is selected already. */
    protected void select(int index) {
        if (database != index) {
            database = index;
            put(SELECT);
            putNumber(index);
        }
    }

    /** Copies bytes as they are. */
    protected final void put(Bytes bytes) {
        put(bytes.array(), bytes.offset(), bytes.length());
    }

    /** Copies a range of an array as it is. */
    protected final void put(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length; ) {
            if (filled == buffer.length) {
                makeRoom(length - done);
            }
            int count = Math.min(length - done, buffer.length - filled);
            System.arraycopy(bytes, offset + done, buffer, filled, count);
            filled += count;
            done += count;
        }
    }

    private void putEffect(Effects.Effect effect) {
        if (effect.request != null) {
            put(effect.request, effect.requestStart, effect.requestSize);
        } else if (effect.words != null) {
            putHeader('*', effect.words.length);
            for (Bytes word : effect.words) {
                putWord(word);
            }
        } else {
            putSet(effect, Objects.requireNonNull(effect.entry));
        }
    }

    private void putSet(Effects.Effect set, Entry entry) {
        boolean expires = set.deadline != Entry.NO_DEADLINE;
        put(expires ? TIMED_SET : SET);
        putWord(set.key);
        putWord(set.value);
        valueEncoded(entry, (long) set.value.length() + NEWLINE.length());
        if (expires) {
            put(PXAT);
            putNumber(set.deadline);
        }
    }

    private void putNumber(long number) {
        scratch[0] = '$';
        int text = endLine(scratch, Integers.write(Integers.length(number), scratch, 1));
        put(scratch, 0, endLine(scratch, Integers.write(number, scratch, text)));
    }

    private void putWord(Bytes word) {
        byte[] target = buffer;
        if (word.length() > target.length - filled - MAX_LINE_BYTES - NEWLINE.length()) {
            putHeader('$', word.length());
            put(word);
            put(NEWLINE);
            return;
        }
        // Nearly every word fits in the buffer, and writing it in place saves three small copies.
        target[filled] = '$';
        int text = endLine(target, Integers.write(word.length(), target, filled + 1));
        System.arraycopy(word.array(), word.offset(), target, text, word.length());
        filled = endLine(target, text + word.length());
    }

    private static int endLine(byte[] target, int at) {
        target[at] = '\r';
        target[at + 1] = '\n';
        return at + 2;
    }

    private void putHeader(char type, int number) {
        scratch[0] = (byte) type;
        put(scratch, 0, endLine(scratch, Integers.write(number, scratch, 1)));
    }
}
