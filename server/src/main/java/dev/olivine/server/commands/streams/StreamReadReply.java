package dev.olivine.server.commands.streams;

import dev.olivine.server.session.Reply;
import dev.olivine.storage.Key;

/** The reply of XREAD and XREADGROUP: a section of entries for each stream that has something. */
final class StreamReadReply {
    private final Reply reply;
    private final int start;
    private int end;
    private int count;

    StreamReadReply(Reply reply) {
        this.reply = reply;
        start = reply.size();
        end = start;
    }

    boolean isEmpty() {
        return count == 0;
    }

    /** Starts a stream's section. The caller writes the array of entries next. */
    void open(Key key) {
        if (reply.version() == 2) {
            reply.array(2);
        }
        reply.bulk(key);
    }

    void close() {
        end = reply.size();
        count++;
    }

    /** Removes the unfinished section from the reply. */
    void discard() {
        reply.truncate(end);
    }

    /** Completes the reply. Returns false, having written nothing, if there are no sections. */
    boolean finish() {
        if (isEmpty()) {
            return false;
        } else if (reply.version() == 2) {
            reply.array(count);
        } else {
            reply.map(count);
        }
        reply.moveBack(end, start);
        return true;
    }
}
