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
import dev.olivine.storage.value.StreamValue;

import java.util.Arrays;
import java.util.List;

/** XADD, which appends an entry to a stream and may trim it. */
public final class StreamAddCommand {
    private static final Bytes XADD = Bytes.of("XADD");
    private static final Bytes MAXLEN = Bytes.of("MAXLEN");

    private StreamAddCommand() {}

    public static CommandFamily family() {
        return new CommandFamily(
                StreamCommandSupport.GROUP,
                StreamCommandSupport.onKey(
                                write(
                                        "xadd key [NOMKSTREAM] [<MAXLEN | MINID> [= | ~] threshold"
                                            + " [LIMIT count]] <* | entry-id> <field value>..."),
                                KeyUse.UPDATE)
                        .minArity(5)
                        .grows()
                        .fast()
                        .tips(CommandTip.NONDETERMINISTIC)
                        .summary("Appends an entry to a stream, and may trim it.")
                        .runs(StreamAddCommand::add));
    }

    private static void add(Call call) {
        Key key = call.nextKey();
        TrimOptions trim = new TrimOptions();
        boolean mayCreate = true;
        boolean idempotent = false;
        while (call.hasNext() && !call.request().is(call.position(), "*")) {
            if (call.accept("NOMKSTREAM")) {
                mayCreate = false;
            } else if (call.isReplaying() && acceptIdempotence(call)) {
                idempotent = true;
            } else if (!trim.accept(call)) {
                break;
            }
        }
        RequestedId requested =
                call.hasNext() ? RequestedId.parse(call.nextBytes()) : RequestedId.ANY;
        trim.check(call, false);
        List<Bytes> fields = fields(call);
        if (requested.hasSequence() && requested.id().equals(StreamId.MIN)) {
            throw CommandException.error("The ID specified in XADD must be greater than 0-0");
        }
        StreamValue stream = call.db().changing().stream(key);
        // Redis also logs an idempotent XADD that it dropped as a duplicate. Only such a command
        // still has "*" in its ID.
        if ((!mayCreate && !stream.exists()) || (idempotent && !requested.hasSequence())) {
            call.reply().nil();
            return;
        }
        StreamId id = requested.after(stream.lastId(), call);
        stream.append(id, fields);
        long trimmed = 0;
        if (trim.hasRule()) {
            call.events().name("xtrim");
            trimmed = trim.apply(stream);
        }
        Bytes text = StreamIdSyntax.text(id);
        call.reply().bulk(text);
        if (call.effects().areWanted() && (!requested.hasSequence() || trim.isApproximate())) {
            Bytes[] head =
                    trimmed == 0
                            ? new Bytes[] {XADD, key, text}
                            : new Bytes[] {
                                XADD,
                                key,
                                MAXLEN,
                                StreamCommandSupport.number(stream.length()),
                                text
                            };
            Bytes[] words = Arrays.copyOf(head, head.length + fields.size());
            for (int i = 0; i < fields.size(); i++) {
                words[head.length + i] = fields.get(i);
            }
            call.effects().logAs(words);
        }
    }

    /** Skips Redis's IDMP or IDMPAUTO option, since Redis has already detected any duplicate. */
    private static boolean acceptIdempotence(Call call) {
        int words = call.accept("IDMP") ? 2 : call.accept("IDMPAUTO") ? 1 : 0;
        call.seek(call.position() + words);
        return words > 0;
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
