package dev.olivine.server.commands.streams;

import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import java.util.Arrays;
import java.util.List;

/** Declarations, lookups and reply formats that the stream commands share. */
final class StreamCommandSupport {
    static final String GROUP = "stream";

    private StreamCommandSupport() {}

    /** Declares that a command's first argument is the key of a stream. */
    static CommandBuilder onKey(CommandBuilder command, KeyUse use) {
        return command.key(use).in(AclCategory.STREAM);
    }

    /** Declares that the first argument after a subcommand is the key of a stream. */
    static CommandBuilder onSubcommandKey(CommandBuilder command, KeyUse use) {
        return command.keys(new KeySpec.Range(use, 2, 1, 1)).in(AclCategory.STREAM);
    }

    static StreamValue existing(StreamValue stream) {
        if (!stream.exists()) {
            throw CommandException.error("no such key");
        }
        return stream;
    }

    /** Returns a group, or throws the NOGROUP error that covers both a missing key and group. */
    static ConsumerGroup group(StreamValue stream, Key key, Bytes name, String context) {
        ConsumerGroup group = stream.group(name);
        if (group == null) {
            throw new CommandException(noKeyOrGroup(key, name, context));
        }
        return group;
    }

    static String noKeyOrGroup(Key key, Bytes group, String context) {
        return "NOGROUP No such key '%s' or consumer group '%s'%s"
                .formatted(quoted(key), quoted(group), context);
    }

    /** Returns a group of a stream that is known to exist, or throws NOGROUP. */
    static ConsumerGroup groupOfExisting(StreamValue stream, Key key, Bytes name) {
        ConsumerGroup group = stream.group(name);
        if (group == null) {
            throw new CommandException(
                    "NOGROUP No such consumer group '%s' for key name '%s'"
                            .formatted(quoted(name), quoted(key)));
        }
        return group;
    }

    /** Returns an argument, shortened for use in an error message. */
    static String quoted(Bytes word) {
        return word.slice(0, Math.min(word.length(), 1024)).toString();
    }

    static CommandException subcommandSyntax(Call call, String container) {
        call.seek(1);
        return CommandException.error(
                "unknown subcommand or wrong number of arguments for '%s'. Try %s HELP."
                        .formatted(call.nextText(), container));
    }

    /** Consumes the next argument if it is this keyword and a value follows it. */
    static boolean acceptOption(Call call, String keyword) {
        return call.remaining() > 1 && call.accept(keyword);
    }

    static Bytes number(long value) {
        return Bytes.of(Integers.toBytes(value));
    }

    /** Logs one command. Stored group and consumer names are immutable, so they need no copy. */
    static void log(Call call, Bytes[] head, List<StreamId> ids, List<Bytes> tail) {
        Bytes[] words = Arrays.copyOf(head, head.length + ids.size() + tail.size());
        int at = head.length;
        for (int i = 0; i < ids.size(); i++) {
            words[at++] = StreamIdSyntax.text(ids.get(i));
        }
        for (int i = 0; i < tail.size(); i++) {
            words[at++] = tail.get(i);
        }
        call.effects().logAs(words);
    }

    static void replyEntry(Reply reply, StreamCursor entry) {
        reply.array(2);
        replyIdAndFields(reply, entry);
    }

    static void replyIdAndFields(Reply reply, StreamCursor entry) {
        List<Bytes> fields = entry.fields();
        reply.bulk(StreamIdSyntax.text(entry.id()));
        reply.bulks(fields.size(), fields.iterator());
    }

    /** Replies with an array of up to {@code most} entries. */
    static void replyEntries(Call call, StreamCursor entries, long most) {
        Reply reply = call.reply();
        int start = reply.size();
        int count = 0;
        for (; count < most && entries.next(); count++) {
            replyEntry(reply, entries);
            call.memory().requireReplyFits();
        }
        reply.wrapInArray(start, count);
    }
}
