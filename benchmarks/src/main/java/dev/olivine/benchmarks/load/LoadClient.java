package dev.olivine.benchmarks.load;

import dev.olivine.benchmarks.load.PreparedLoad.PreparedBatch;

import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** A client with one batch in flight. It has a second connection for a worker or a subscriber. */
final class LoadClient {
    private final List<LoadConnection> connections = new ArrayList<>();
    private final Iterator<PreparedBatch> batches;
    private int repliesOwed;
    long sentNanos;

    LoadClient(
            LoadTarget server,
            int connectionCount,
            Iterator<PreparedBatch> batches,
            Selector selector)
            throws IOException {
        this.batches = batches;
        for (int i = 0; i < connectionCount; i++) {
            connections.add(new LoadConnection(server.connect(), selector));
        }
    }

    @Nullable PreparedBatch nextBatch() {
        return batches.hasNext() ? batches.next() : null;
    }

    void send(PreparedBatch batch) throws IOException {
        sentNanos = System.nanoTime();
        for (int i = 0; i < connections.size(); i++) {
            repliesOwed += batch.replies().get(i);
            connections.get(i).send(batch.bytes().get(i).duplicate());
        }
    }

    boolean isWaiting() {
        return repliesOwed > 0;
    }

    long emptyReplies() {
        return connections.stream().mapToLong(each -> each.replies.emptyReplies()).sum();
    }

    /** The attachment of a selection key. */
    final class LoadConnection {
        private final Transport transport;
        private final SelectionKey key;
        private final ReplyCounter replies = new ReplyCounter();
        private ByteBuffer unsent = ByteBuffer.allocate(0);

        private LoadConnection(Transport transport, Selector selector) throws IOException {
            this.transport = transport;
            key = transport.channel.register(selector, SelectionKey.OP_READ, this);
        }

        LoadClient client() {
            return LoadClient.this;
        }

        /** Does what the socket is ready for, and returns whether that finished the batch. */
        boolean serve(ByteBuffer scratch) throws IOException {
            if (key.isWritable()) {
                send(unsent);
            }
            if (!key.isReadable()) {
                return false;
            }
            transport.read(scratch.clear());
            int count = replies.count(scratch.flip());
            repliesOwed -= count;
            if (repliesOwed < 0) {
                throw new IOException("the server sent more replies than were due");
            }
            return count > 0 && repliesOwed == 0;
        }

        private void send(ByteBuffer bytes) throws IOException {
            unsent = bytes;
            boolean sent = transport.write(bytes);
            key.interestOps(SelectionKey.OP_READ | (sent ? 0 : SelectionKey.OP_WRITE));
        }
    }
}
