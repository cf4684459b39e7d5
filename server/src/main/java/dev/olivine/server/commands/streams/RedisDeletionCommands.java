package dev.olivine.server.commands.streams;

import static dev.olivine.server.dispatch.api.Command.write;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.KeyUse;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * XDELEX and XACKDEL from Redis 8. They exist only so that Redis's log or stream can be replayed.
 */
public final class RedisDeletionCommands {
    private RedisDeletionCommands() {}

    public static CommandFamily family() {
        return new CommandFamily(
                "stream",
                write("xdelex key [KEEPREF | DELREF | ACKED] IDS numids id...")
                        .minArity(5)
                        .key(KeyUse.REMOVE)
                        .neverGrows()
                        .runs(
                                call ->
                                        delete(
                                                call,
                                                call.db().changing().stream(call.nextKey()),
                                                _ -> true)),
                write("xackdel key group [KEEPREF | DELREF | ACKED] IDS numids id...")
                        .minArity(6)
                        .key(KeyUse.REMOVE)
                        .neverGrows()
                        .runs(RedisDeletionCommands::acknowledgeAndDelete));
    }

    private static void acknowledgeAndDelete(Call call) {
        StreamValue stream = call.db().changing().stream(call.nextKey());
        ConsumerGroup group = stream.group(call.nextBytes());
        delete(call, stream, id -> group != null && group.acknowledge(id));
    }

    private static void delete(Call call, StreamValue stream, Predicate<StreamId> proceeds) {
        GroupReferencePolicy references = GroupReferencePolicy.KEEPREF;
        List<StreamId> ids = new ArrayList<>();
        while (call.hasNext()) {
            if (call.accept("IDS")) {
                for (long left = call.nextLong(); left > 0; left--) {
                    ids.add(StreamIdSyntax.exact(call.nextBytes()));
                }
            } else {
                references = GroupReferencePolicy.accept(call);
                if (references == null) {
                    throw CommandException.syntax();
                }
            }
        }
        for (StreamId id : ids) {
            if (stream.exists() && proceeds.test(id) && references.allowsDeleting(stream, id)) {
                references.delete(stream, id);
            }
        }
        call.reply().ok();
    }
}
