package dev.olivine.server.session;

import dev.olivine.server.events.pubsub.PushRecipient;

import java.net.SocketAddress;

/** A client's connection, as other clients' threads may see it. */
public interface ClientConnection extends PushRecipient {
    /** Sizes in bytes and times in seconds, as of a recent moment. */
    record Usage(
            long age,
            long idle,
            long inputBuffered,
            long inputFree,
            long replyPeak,
            long outputBuffered,
            long received,
            long sent) {}

    SocketAddress remoteAddress();

    SocketAddress localAddress();

    Usage usage();

    /** Closes the connection without sending what is pending. */
    void kill();
}
