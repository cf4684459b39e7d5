package dev.olivine.server.commands.strings;

import static dev.olivine.server.dispatch.api.AclCategory.STRING;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.INSERT;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.UPDATE;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.OffsetHint;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.keyspace.Keyspace;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.function.LongSupplier;

/** The commands that read or write part of a string: GETRANGE, SUBSTR, SETRANGE and APPEND. */
public final class SubstringCommands {
    private final LongSupplier maxLength;

    /** Creates the commands. {@code maxLength} supplies the longest string allowed, in bytes. */
    public SubstringCommands(LongSupplier maxLength) {
        this.maxLength = maxLength;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "string",
                read("getrange key start end")
                        .arity(4)
                        .key(READ)
                        .withValue()
                        .in(STRING)
                        .summary("Returns part of a string. Negative offsets count from its end.")
                        .atOffsets(SubstringCommands::guessEnds)
                        .runs(SubstringCommands::getRange),
                read("substr key start end")
                        .arity(4)
                        .key(READ)
                        .withValue()
                        .in(STRING)
                        .summary("Returns part of a string, as GETRANGE does.")
                        .atOffsets(SubstringCommands::guessEnds)
                        .runs(SubstringCommands::getRange),
                write("setrange key offset value")
                        .arity(4)
                        .key(UPDATE)
                        .withValue()
                        .grows()
                        .in(STRING)
                        .summary("Overwrites part of a string, padding it with zeros if need be.")
                        .atOffsets(SubstringCommands::guessPatchEnds)
                        .runs(this::setRange),
                write("append key value")
                        .arity(3)
                        .key(INSERT)
                        .withValue()
                        .grows()
                        .fast()
                        .in(STRING)
                        .summary("Adds to the end of a string.")
                        .runs(this::append));
    }

    private static long guessEnds(Request request, boolean second) {
        return OffsetHint.numberIn(request, second ? 3 : 2);
    }

    private static long guessPatchEnds(Request request, boolean second) {
        return OffsetHint.numberIn(request, 2) + (second ? request.length(3) : 0);
    }

    private static void getRange(Call call) {
        Key key = call.nextKey();
        long start = call.nextLong();
        long end = call.nextLong();
        Entry entry = call.db().read(key);
        int length = Entry.lengthOrZero(entry);
        long first = Math.max(start < 0 ? length + start : start, 0);
        long last = Math.min(Math.max(end < 0 ? length + end : end, 0), length - 1);
        if (entry == null || first > last || (start < 0 && start > end)) {
            call.reply().bulk(Bytes.EMPTY);
        } else {
            call.reply().range(entry, (int) first, (int) last + 1);
        }
    }

    private void setRange(Call call) {
        Key key = call.nextKey();
        long offset = call.nextLong();
        Bytes patch = call.nextBytes();
        if (offset < 0) {
            throw CommandException.error("offset is out of range");
        }
        Entry old = call.db().find(key);
        int length = Entry.lengthOrZero(old);
        call.reply().integer(patch.length() == 0 ? length : patch(call, key, old, offset, patch));
    }

    private void append(Call call) {
        Key key = call.nextKey();
        Entry old = call.db().find(key);
        call.reply().integer(patch(call, key, old, Entry.lengthOrZero(old), call.nextBytes()));
    }

    /** Returns the string's new length. */
    private int patch(Call call, Key key, @Nullable Entry old, long offset, Bytes patch) {
        long limit = Math.min(maxLength.getAsLong(), Keyspace.MAX_ENTRY_BYTES - key.length());
        if (offset > limit - patch.length()) {
            throw CommandException.error(
                    "string exceeds maximum allowed size (proto-max-bulk-len)");
        }
        call.memory().requireToPatch(key, old, (int) offset + patch.length());
        return call.db().patch(key, (int) offset, patch).length();
    }
}
