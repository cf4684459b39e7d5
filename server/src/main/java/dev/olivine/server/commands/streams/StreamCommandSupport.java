package dev.olivine.server.commands.streams;

import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.KeySpec;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamCursor;
import dev.olivine.storage.value.StreamValue;

import java.util.List;
import java.util.function.Consumer;

/** What the families of stream commands share. */
final class StreamCommandSupport {
    static final String GROUP = "stream";

    private StreamCommandSupport() {}

    /** Declares a command whose first argument is a stream. */
    static Command.Builder onKey(Command.Builder command, KeyUse use) {
        return command.key(use).in(AclCategory.STREAM);
    }

    /** The same for a subcommand. */
    static Command.Builder onSubcommandKey(Command.Builder command, KeyUse use) {
        return command.keys(new KeySpec.Range(use, 2, 1, 1)).in(AclCategory.STREAM);
    }

    static StreamValue existing(StreamValue stream) {
        if (!stream.exists()) {
            throw CommandException.error("no such key");
        }
        return stream;
    }

    /** A group, or the error of a command that does not tell a missing key from a missing group. */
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

    /** A group of a stream that exists. */
    static ConsumerGroup groupOfExisting(StreamValue stream, Key key, Bytes name) {
        ConsumerGroup group = stream.group(name);
        if (group == null) {
            throw new CommandException(
                    "NOGROUP No such consumer group '%s' for key name '%s'"
                            .formatted(quoted(name), quoted(key)));
        }
        return group;
    }

    /** As much of a client's word as an error shows. */
    static String quoted(Bytes word) {
        return word.slice(0, Math.min(word.length(), 1024)).toString();
    }

    static CommandException subcommandSyntax(Call call, String container) {
        call.seek(1);
        return CommandException.error(
                "unknown subcommand or wrong number of arguments for '%s'. Try %s HELP."
                        .formatted(call.nextText(), container));
    }

    /** Steps over the next word if it is this keyword, and another word follows it. */
    static boolean acceptOption(Call call, String keyword) {
        return call.remaining() > 1 && call.accept(keyword);
    }

    static Bytes number(long value) {
        return Bytes.of(Integers.toBytes(value));
    }

    static void replyEntry(Reply reply, StreamCursor entry) {
        List<Bytes> fields = entry.fields();
        reply.array(2);
        reply.bulk(StreamIdSyntax.text(entry.id()));
        reply.bulks(fields.size(), fields.iterator());
    }

    /** Replies with an array of up to so many entries. */
    static void replyEntries(Call call, StreamCursor entries, long most) {
        replyEntries(call, entries, most, _ -> {});
    }

    /** The same, and tells of each. */
    static void replyEntries(
            Call call, StreamCursor entries, long most, Consumer<StreamId> listener) {
        Reply reply = call.reply();
        int start = reply.size();
        int count = 0;
        for (; count < most && entries.next(); count++) {
            replyEntry(reply, entries);
            call.requireReply();
            listener.accept(entries.id());
        }
        reply.enclose(start, count);
    }
}
