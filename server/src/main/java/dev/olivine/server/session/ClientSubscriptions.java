package dev.olivine.server.session;

import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.tracking.TrackedClient;

import org.jspecify.annotations.Nullable;

import java.util.function.Supplier;

/** What a client has asked to be sent: channels' messages, MONITOR's lines and invalidations. */
public final class ClientSubscriptions {
    private volatile @Nullable Subscriber subscriber;
    private @Nullable TrackedClient tracker;

    ClientSubscriptions() {}

    /** Returns null until the client first needs a queue for pushes. */
    public @Nullable Subscriber subscriber() {
        return subscriber;
    }

    /** Returns the subscriber, after making it if there is none. Any thread may call it. */
    synchronized Subscriber subscriberOr(Supplier<Subscriber> maker) {
        Subscriber current = subscriber;
        if (current == null) {
            current = maker.get();
            subscriber = current;
        }
        return current;
    }

    /** Returns null unless CLIENT TRACKING is on. */
    public @Nullable TrackedClient tracker() {
        return tracker;
    }

    public void beginTracking(TrackedClient tracker) {
        this.tracker = tracker;
    }

    public void endTracking() {
        if (tracker != null) {
            tracker.stop();
            tracker = null;
        }
    }

    /** Ends tracking and every subscription, and drops the messages that wait. */
    public void endAll() {
        endTracking();
        Subscriber ending = subscriber;
        if (ending != null) {
            ending.close();
            ending.pushQueue().discard();
            subscriber = null;
        }
    }

    public boolean isSubscribed() {
        Subscriber current = subscriber;
        return current != null && current.isSubscribed();
    }

    public boolean isMonitor() {
        Subscriber current = subscriber;
        return current != null && current.isMonitor();
    }

    /** Returns whether the client is subscribed or a monitor. */
    public boolean isListening() {
        Subscriber current = subscriber;
        return current != null && current.isListening();
    }
}
