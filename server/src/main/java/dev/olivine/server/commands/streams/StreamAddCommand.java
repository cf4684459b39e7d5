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

/** XADD. */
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
            } else if (call.keyspace().isReplaying() && acceptIdempotence(call)) {
                idempotent = true;
            } else if (!trim.accept(call)) {
                break;
            }
        }
        Wanted wanted = call.hasNext() ? Wanted.parse(call.nextBytes()) : Wanted.ANY;
        trim.check(call, false);
        List<Bytes> fields = fields(call);
        if (wanted.hasSequence() && wanted.id().equals(StreamId.MIN)) {
            throw CommandException.error("The ID specified in XADD must be greater than 0-0");
        }
        StreamValue stream = call.db().changing().stream(key);
        // Redis logs a repeat that it has dropped too, which is how an ID can be left open.
        if ((!mayCreate && !stream.exists()) || (idempotent && !wanted.hasSequence())) {
            call.reply().nil();
            return;
        }
        StreamId id = wanted.after(stream.lastId(), call);
        stream.append(id, fields);
        long trimmed = 0;
        if (trim.hasRule()) {
            call.event("xtrim");
            trimmed = trim.apply(stream);
        }
        Bytes text = StreamIdSyntax.text(id);
        call.reply().bulk(text);
        if (!wanted.hasSequence() || trim.isApproximate()) {
            List<Bytes> head =
                    trimmed == 0
                            ? List.of(XADD, key, text)
                            : List.of(
                                    XADD,
                                    key,
                                    MAXLEN,
                                    StreamCommandSupport.number(stream.length()),
                                    text);
            log(call, head, fields);
        }
    }

    /** Steps over Redis's options against repeats, which have done their work by now. */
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

    private static void log(Call call, List<Bytes> head, List<Bytes> fields) {
        Bytes[] words = new Bytes[head.size() + fields.size()];
        for (int i = 0; i < words.length; i++) {
            words[i] = i < head.size() ? head.get(i) : fields.get(i - head.size());
        }
        call.logAs(words);
    }

    /** As much of an ID as a request gives. */
    private record Wanted(StreamId id, boolean hasMillis, boolean hasSequence) {
        static final Wanted ANY = new Wanted(StreamId.MIN, false, false);

        static Wanted parse(Bytes text) {
            int last = text.length() - 1;
            if (StreamIdSyntax.is(text, '*')) {
                return ANY;
            } else if (last < 1 || text.at(last) != '*' || text.at(last - 1) != '-') {
                return new Wanted(StreamIdSyntax.exact(text), true, true);
            }
            return new Wanted(
                    StreamIdSyntax.exact(Bytes.of(text.slice(0, last) + "0")), true, false);
        }

        StreamId after(StreamId last, Call call) {
            StreamId next = last.next();
            if (next == null) {
                throw CommandException.error(
                        "The stream has exhausted the last possible ID, unable to add more items");
            }
            StreamId lowest = hasMillis ? id : new StreamId(call.keyspace().now(), 0);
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
