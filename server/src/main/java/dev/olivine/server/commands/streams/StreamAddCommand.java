package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.CommandTip;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.IdempotentMessage;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.Arrays;
import java.util.List;

/** XADD, which appends an entry to a stream and may trim it. */
public final class StreamAddCommand {
    static final Bytes XADD = Bytes.of("XADD");

    private final IdempotencyCommands idempotency;

    public StreamAddCommand(IdempotencyCommands idempotency) {
        this.idempotency = idempotency;
    }

    public CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                StreamCommandSupport.onKey(
                                write(
                                        "xadd key [NOMKSTREAM] "
                                                + GroupReferencePolicy.USAGE
                                                + " [IDMPAUTO producer-id | IDMP producer-id"
                                                + " idempotent-id] [<MAXLEN | MINID> [= | ~]"
                                                + " threshold [LIMIT count]] <* | entry-id> <field"
                                                + " value>..."),
                                KeyUse.UPDATE)
                        .minArity(5)
                        .grows()
                        .fast()
                        .tips(CommandTip.NONDETERMINISTIC)
                        .summary("Appends an entry to a stream, and may trim it.")
                        .runs(this::add));
    }

    private void add(Call call) {
        Key key = call.nextKey();
        TrimOptions trim = new TrimOptions();
        boolean mayCreate = true;
        ProducerOption producer = null;
        while (call.hasNext() && !call.request().is(call.position(), "*")) {
            if (call.accept("NOMKSTREAM")) {
                mayCreate = false;
            } else if (!trim.accept(call)) {
                ProducerOption given = ProducerOption.accept(call, producer != null);
                if (given == null) {
                    break;
                }
                producer = given;
            }
        }
        RequestedId requested =
                call.hasNext() ? RequestedId.parse(call.nextBytes()) : RequestedId.ANY;
        if (producer != null && requested.hasMillis() && !call.isReplaying()) {
            throw CommandException.error(
                    "syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs");
        }
        trim.check(call, false);
        List<Bytes> fields = fields(call);
        if (requested.hasSequence() && requested.id().equals(StreamId.MIN)) {
            throw CommandException.error("The ID specified in XADD must be greater than 0-0");
        }
        StreamValue stream = call.db().changing().stream(key);
        if (!mayCreate && !stream.exists()) {
            call.reply().nil();
        } else if (producer != null) {
            addOnce(call, key, stream, requested, fields, trim, producer);
        } else {
            Bytes id = append(call, stream, requested, fields);
            StreamTrim trimmed = trim.apply(call, key, stream);
            if (call.effects().areWanted()
                    && !(requested.hasSequence() && trim.replayAsTheyCame())) {
                log(call, key, trimmed.loggedMaxLength(), id, fields);
                trimmed.logAfterFront();
            }
        }
    }

    private void addOnce(
            Call call,
            Key key,
            StreamValue stream,
            RequestedId requested,
            List<Bytes> fields,
            TrimOptions trim,
            ProducerOption option) {
        Bytes name = option.nameOf(fields);
        StreamId known = IdempotencyCommands.find(call, stream, option.producer(), name);
        // In a replay the original server has decided: only a new entry has an ID that can be
        // added.
        boolean isDuplicate =
                call.isReplaying()
                        ? !requested.hasSequence() || !requested.id().isAfter(stream.lastId())
                        : known != null;
        if (isDuplicate) {
            IdempotencyCommands.countDuplicate(call, key, stream, option.producer(), name);
            call.reply().bulkOrNil(known == null ? null : StreamIdSyntax.text(known));
            return;
        }
        Bytes id = append(call, stream, requested, fields);
        if (call.effects().areWanted()) {
            log(call, key, null, id, fields);
        }
        // XIDMPRECORD needs the entry, so the trim comes after it.
        idempotency.remember(
                call, key, stream, new IdempotentMessage(option.producer(), name, stream.lastId()));
        trim.apply(call, key, stream).log();
    }

    /** Appends an entry, and replies with its ID and returns it. */
    private static Bytes append(
            Call call, StreamValue stream, RequestedId requested, List<Bytes> fields) {
        StreamId id = requested.after(stream.lastId(), call);
        stream.append(id, fields);
        IdempotencyCommands.sweep(call, stream);
        Bytes text = StreamIdSyntax.text(id);
        call.reply().bulk(text);
        return text;
    }

    private static void log(
            Call call, Key key, @Nullable Bytes maxLength, Bytes id, List<Bytes> fields) {
        Bytes[] head =
                maxLength == null
                        ? new Bytes[] {XADD, key, id}
                        : new Bytes[] {XADD, key, StreamTrim.MAXLEN, maxLength, id};
        StreamCommandSupport.log(call, head, List.of(), fields);
    }

    private static List<Bytes> fields(Call call) {
        if (call.remaining() < 2 || call.remaining() % 2 != 0) {
            throw CommandException.wrongArity("xadd");
        }
        Bytes[] fields = new Bytes[call.remaining()];
        long bytes = 0;
        for (int i = 0; i < fields.length; i++) {
            fields[i] = call.nextBytes();
            bytes += fields[i].length();
        }
        if (bytes > StreamValue.MAX_ENTRY_BYTES) {
            throw CommandException.error("Elements are too large to be stored");
        }
        return Arrays.asList(fields);
    }

    /** The ID argument of XADD, which may leave the sequence, or both parts, to be generated. */
    private record RequestedId(StreamId id, boolean hasMillis, boolean hasSequence) {
        static final RequestedId ANY = new RequestedId(StreamId.MIN, false, false);

        static RequestedId parse(Bytes text) {
            int last = text.length() - 1;
            if (StreamIdSyntax.is(text, '*')) {
                return ANY;
            } else if (last < 1 || text.at(last) != '*' || text.at(last - 1) != '-') {
                return new RequestedId(StreamIdSyntax.exact(text), true, true);
            }
            return new RequestedId(
                    StreamIdSyntax.exact(Bytes.of(text.slice(0, last) + "0")), true, false);
        }

        StreamId after(StreamId last, Call call) {
            StreamId next = last.next();
            if (next == null) {
                throw CommandException.error(
                        "The stream has exhausted the last possible ID, unable to add more items");
            }
            StreamId lowest = hasMillis ? id : new StreamId(call.now(), 0);
            if (lowest.isAfter(last)) {
                return lowest;
            } else if (!hasMillis || (!hasSequence && next.millis() == id.millis())) {
                return next;
            }
            throw CommandException.error(
                    "The ID specified in XADD is equal or smaller than the target stream top item");
        }
    }
}
