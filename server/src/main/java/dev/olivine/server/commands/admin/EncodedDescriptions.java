package dev.olivine.server.commands.admin;

import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandTable.Node;
import dev.olivine.server.session.Reply;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/**
 * Keeps the RESP of commands' descriptions, which never change, once a client has asked for them.
 */
final class EncodedDescriptions {
    private final BiConsumer<Reply, Node> writer;
    private final Map<Command, byte[]> inResp2 = new ConcurrentHashMap<>();
    private final Map<Command, byte[]> inResp3 = new ConcurrentHashMap<>();

    EncodedDescriptions(BiConsumer<Reply, Node> writer) {
        this.writer = writer;
    }

    void write(Reply reply, Node node) {
        Map<Command, byte[]> known = reply.version() == 2 ? inResp2 : inResp3;
        byte[] encoded = known.get(node.command());
        if (encoded != null) {
            reply.encoded(encoded, 0, encoded.length);
            return;
        }
        int start = reply.size();
        writer.accept(reply, node);
        if (!reply.overflowed()) {
            known.put(node.command(), Arrays.copyOfRange(reply.buffer(), start, reply.size()));
        }
    }
}
