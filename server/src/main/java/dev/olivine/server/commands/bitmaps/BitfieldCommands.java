package dev.olivine.server.commands.bitmaps;

import static dev.olivine.server.dispatch.api.AclCategory.BITMAP;
import static dev.olivine.server.dispatch.api.Command.read;
import static dev.olivine.server.dispatch.api.Command.write;
import static dev.olivine.server.dispatch.api.KeyUse.OVERWRITE_OR_SWAP;
import static dev.olivine.server.dispatch.api.KeyUse.READ;
import static dev.olivine.server.dispatch.api.KeyUse.READ_AND_UPDATE;

import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.dispatch.api.OffsetHint;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.ValueType;
import dev.olivine.storage.value.Entry;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.LongSupplier;

/**
 * BITFIELD and BITFIELD_RO.
 *
 * <p>All operations are parsed before any runs, so a rejected request changes nothing.
 */
public final class BitfieldCommands {
    private static final int FIRST_OPERATION = 2;

    /** Estimated heap bytes for a parsed operation. */
    private static final int OPERATION_BYTES = 72;

    private enum Verb {
        GET,
        SET,
        INCRBY
    }

    private record FieldOperation(
            Verb verb, BitField field, long operand, BitfieldOverflow overflow) {}

    private final BitOffsets offsets;

    /** Creates the commands. {@code maxLength} supplies the longest string allowed, in bytes. */
    public BitfieldCommands(LongSupplier maxLength) {
        this.offsets = new BitOffsets(maxLength);
    }

    public CommandFamily family() {
        return new CommandFamily(
                "bitmap",
                write(
                                "bitfield key [GET encoding offset | SET encoding offset value"
                                        + " | INCRBY encoding offset increment"
                                        + " | OVERFLOW <WRAP | SAT | FAIL>]...")
                        .minArity(2)
                        .key(OVERWRITE_OR_SWAP)
                        .keyUse(BitfieldCommands::keyUse)
                        .withValue()
                        .grows()
                        .in(BITMAP)
                        .summary("Reads, sets and adds to integers of any width inside a string.")
                        .atOffsets(BitfieldCommands::guessByte)
                        .runs(call -> run(call, true)),
                read("bitfield_ro key [GET encoding offset]...")
                        .minArity(2)
                        .key(READ)
                        .withValue()
                        .fast()
                        .in(BITMAP)
                        .summary("Reads integers of any width inside a string.")
                        .atOffsets(BitfieldCommands::guessByte)
                        .runs(call -> run(call, false)));
    }

    private void run(Call call, boolean mayWrite) {
        Key key = call.nextKey();
        List<FieldOperation> operations = new ArrayList<>(call.remaining() / 3);
        int writes = 0;
        long writtenLength = 0;
        for (FieldOperation op = next(call, BitfieldOverflow.WRAP);
                op != null;
                op = next(call, op.overflow())) {
            call.memory().spend(OPERATION_BYTES);
            operations.add(op);
            if (op.verb() != Verb.GET) {
                writes++;
                writtenLength = Math.max(writtenLength, op.field().endByte());
            }
        }
        if (writes > 0 && !mayWrite) {
            throw CommandException.error("BITFIELD_RO only supports the GET subcommand");
        }
        Entry entry = writes > 0 ? call.db().find(key) : call.db().read(key);
        Bitmap bitmap = new Bitmap(entry);
        if (writes > 0) {
            BitOffsets.reserveLength(call, key, entry, writtenLength);
        }
        call.events().name(null);
        if (writes > 1) {
            // Grow the string once, because memory was reserved for only one reallocation.
            bitmap = extend(call, key, bitmap, writtenLength);
        }
        call.reply().array(operations.size());
        for (FieldOperation op : operations) {
            bitmap = apply(call, key, bitmap, op);
        }
        // As in Valkey, the string grows to cover every written field, even if the write overflowed
        // or changed nothing.
        extend(call, key, bitmap, writtenLength);
        if (call.effects().hasChangedKeys()) {
            call.events().announce(ValueType.STRING, "setbit", key);
        }
    }

    private static Bitmap extend(Call call, Key key, Bitmap bitmap, long length) {
        return length > bitmap.length() ? patch(call, key, length, Bytes.EMPTY) : bitmap;
    }

    /** Runs one operation, and returns the resulting string. */
    private static Bitmap apply(Call call, Key key, Bitmap bitmap, FieldOperation op) {
        BitField field = op.field();
        long old = field.read(bitmap);
        OptionalLong result =
                switch (op.verb()) {
                    case GET -> OptionalLong.of(old);
                    case SET -> op.overflow().set(field, op.operand());
                    case INCRBY -> op.overflow().add(field, old, op.operand());
                };
        if (result.isEmpty()) {
            call.reply().nil();
            return bitmap;
        }
        long number = result.getAsLong();
        call.reply().integer(op.verb() == Verb.INCRBY ? number : old);
        return number == old
                ? bitmap
                : patch(call, key, field.firstByte(), field.patch(bitmap, number));
    }

    private static Bitmap patch(Call call, Key key, long offset, Bytes patch) {
        return new Bitmap(call.db().patch(key, (int) offset, patch));
    }

    /**
     * Returns the next operation, or null at the end. {@code inForce} is the current OVERFLOW mode.
     */
    private @Nullable FieldOperation next(Call call, BitfieldOverflow inForce) {
        BitfieldOverflow overflow = inForce;
        while (call.remaining() >= 2 && call.accept("OVERFLOW")) {
            overflow = BitfieldOverflow.read(call);
        }
        if (!call.hasNext()) {
            return null;
        }
        Verb verb = nextVerb(call);
        BitField field = offsets.nextField(call);
        return new FieldOperation(verb, field, verb == Verb.GET ? 0 : call.nextLong(), overflow);
    }

    private static Verb nextVerb(Call call) {
        if (call.remaining() >= 3 && call.accept("GET")) {
            return Verb.GET;
        } else if (call.remaining() >= 4 && call.accept("SET")) {
            return Verb.SET;
        } else if (call.remaining() >= 4 && call.accept("INCRBY")) {
            return Verb.INCRBY;
        }
        throw CommandException.syntax();
    }

    /** Guesses where the field of the first operation is, or that of the second. */
    private static long guessByte(Request request, boolean second) {
        int at = skipOverflow(request, FIRST_OPERATION);
        if (second && at < request.count()) {
            at = skipOverflow(request, at + (request.is(at, "GET") ? 3 : 4));
        }
        if (at + 2 >= request.count()) {
            return 0;
        }
        boolean inWidths = request.data()[request.offset(at + 2)] == '#';
        long unit = inWidths ? OffsetHint.numberIn(request, at + 1) : 1;
        return OffsetHint.numberIn(request, at + 2) * unit / Byte.SIZE;
    }

    private static int skipOverflow(Request request, int at) {
        return at < request.count() && request.is(at, "OVERFLOW") ? at + 2 : at;
    }

    /** Treats a request as read-only if it consists only of complete GETs and OVERFLOWs. */
    private static KeyUse keyUse(Request request) {
        int at = FIRST_OPERATION;
        while (at < request.count() && (request.is(at, "GET") || request.is(at, "OVERFLOW"))) {
            at += request.is(at, "GET") ? 3 : 2;
        }
        return at == request.count() ? READ : READ_AND_UPDATE;
    }
}
