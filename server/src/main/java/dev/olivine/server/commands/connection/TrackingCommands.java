package dev.olivine.server.commands.connection;

import static dev.olivine.server.dispatch.api.AclCategory.CONNECTION;
import static dev.olivine.server.dispatch.api.Command.control;
import static dev.olivine.server.dispatch.api.CommandFlag.ALLOW_BUSY;
import static dev.olivine.server.dispatch.api.CommandFlag.NOSCRIPT;

import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.events.pubsub.ChannelRegistry;
import dev.olivine.server.events.pubsub.PushQueue;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.events.tracking.TrackingOptions;
import dev.olivine.server.events.tracking.TrackingOptions.TrackingMode;
import dev.olivine.server.events.tracking.TrackingTable;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Reply;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** The subcommands of CLIENT for client-side caching. */
public final class TrackingCommands {
    private static final String SWITCH_OFF_FIRST =
            " before disabling tracking for this client, and then re-enabling it with a different"
                    + " mode.";

    private final TrackingTable tracking;
    private final ClientRegistry clients;
    private final ChannelRegistry channels;

    public TrackingCommands(
            TrackingTable tracking, ClientRegistry clients, ChannelRegistry channels) {
        this.tracking = tracking;
        this.clients = clients;
        this.channels = channels;
    }

    public CommandFamily family() {
        return new CommandFamily(
                "connection",
                subcommand(
                                "client|tracking <ON | OFF> [REDIRECT id] [PREFIX prefix [PREFIX"
                                        + " prefix ...]] [BCAST] [OPTIN] [OPTOUT] [NOLOOP]")
                        .minArity(3)
                        .summary("Has the client told when keys that it may have cached change.")
                        .differs("SWAPDB invalidates every key.")
                        .runsWithServer(this::tracking),
                subcommand("client|caching <YES | NO>")
                        .flags(ALLOW_BUSY)
                        .arity(3)
                        .summary("Says whether the keys of the next command are tracked.")
                        .runsWithServer(TrackingCommands::caching),
                subcommand("client|getredir")
                        .flags(ALLOW_BUSY)
                        .arity(2)
                        .summary("Returns the client that gets this one's invalidations.")
                        .runsWithServer(call -> call.reply().integer(redirect(call.session()))),
                subcommand("client|trackinginfo")
                        .arity(2)
                        .summary("Describes how the client is tracked.")
                        .runsWithServer(this::info));
    }

    /** Returns the REDIRECT target's ID, 0 if there is none, or -1 if tracking is off. */
    static long redirect(ClientSession session) {
        TrackedClient tracker = session.subscriptions().tracker();
        return tracker == null ? -1 : tracker.options().redirect();
    }

    private static CommandBuilder subcommand(String usage) {
        return control(usage).evenWhileLoading().flags(NOSCRIPT).in(CONNECTION);
    }

    private void tracking(ServerCall call) {
        String state = call.nextText();
        Set<TrackingMode> modes = EnumSet.noneOf(TrackingMode.class);
        List<Bytes> prefixes = new ArrayList<>();
        long redirect = 0;
        boolean noLoop = false;
        while (call.hasNext()) {
            if (call.remaining() > 1 && call.accept("REDIRECT")) {
                redirect = nextRedirect(call, redirect);
            } else if (call.accept("PREFIX")) {
                prefixes.add(call.nextBytes());
            } else if (call.accept("NOLOOP")) {
                noLoop = true;
            } else {
                modes.add(nextMode(call));
            }
        }
        if (state.equalsIgnoreCase("off")) {
            call.session().subscriptions().endTracking();
        } else if (state.equalsIgnoreCase("on")) {
            TrackingMode mode = modeOf(modes, prefixes, call.session().subscriptions().tracker());
            start(call.session(), new TrackingOptions(mode, redirect, noLoop), prefixes);
        } else {
            throw CommandException.syntax();
        }
        call.reply().ok();
    }

    private long nextRedirect(ServerCall call, long earlier) {
        if (earlier != 0) {
            throw CommandException.error("A client can only redirect to a single other client");
        }
        long id = call.nextLong();
        if (clients.withId(id) == null) {
            throw CommandException.error("The client ID you want redirect to does not exist");
        }
        return id;
    }

    private static TrackingMode nextMode(ServerCall call) {
        for (TrackingMode mode :
                List.of(TrackingMode.BCAST, TrackingMode.OPTIN, TrackingMode.OPTOUT)) {
            if (call.accept(mode.name())) {
                return mode;
            }
        }
        throw CommandException.syntax();
    }

    private static TrackingMode modeOf(
            Set<TrackingMode> asked, List<Bytes> prefixes, @Nullable TrackedClient current) {
        TrackingMode mode =
                asked.contains(TrackingMode.BCAST)
                        ? TrackingMode.BCAST
                        : asked.stream().findAny().orElse(TrackingMode.READS);
        TrackingMode old = current == null ? mode : current.options().mode();
        if (mode != TrackingMode.BCAST && !prefixes.isEmpty()) {
            throw CommandException.error("PREFIX option requires BCAST mode to be enabled");
        } else if ((mode == TrackingMode.BCAST) != (old == TrackingMode.BCAST)) {
            throw CommandException.error("You can't switch BCAST mode on/off" + SWITCH_OFF_FIRST);
        } else if (asked.size() > 1) {
            throw CommandException.error(
                    mode == TrackingMode.BCAST
                            ? "OPTIN and OPTOUT are not compatible with BCAST"
                            : "You can't specify both OPTIN mode and OPTOUT mode");
        } else if (mode != old && mode != TrackingMode.READS && old != TrackingMode.READS) {
            throw CommandException.error("You can't switch OPTIN/OPTOUT mode" + SWITCH_OFF_FIRST);
        }
        return mode;
    }

    private void start(ClientSession session, TrackingOptions options, List<Bytes> asked) {
        TrackedClient tracker = session.subscriptions().tracker();
        requireNoOverlap(tracker == null ? List.of() : tracking.prefixes(tracker), asked);
        List<Bytes> prefixes =
                options.mode() == TrackingMode.BCAST && asked.isEmpty()
                        ? List.of(Bytes.EMPTY)
                        : asked;
        if (pushQueueOf(session.id()) == null) {
            throw CommandException.error("CLIENT TRACKING needs a connection");
        } else if (!tracking.hasRoomFor(prefixes)) {
            throw new CommandException("OOM not enough memory to track these prefixes");
        } else if (tracker == null) {
            tracker = tracking.start(session.id(), options, this::pushQueueOf);
            session.subscriptions().beginTracking(tracker);
        }
        tracker.setOptions(options);
        for (Bytes prefix : prefixes) {
            tracking.addPrefix(tracker, prefix);
        }
    }

    private static void requireNoOverlap(List<Bytes> existing, List<Bytes> asked) {
        NavigableSet<Bytes> held = new TreeSet<>(existing);
        NavigableSet<Bytes> earlier = new TreeSet<>();
        for (Bytes prefix : asked) {
            Bytes old = overlapping(held, prefix);
            Bytes other = overlapping(earlier, prefix);
            if (old != null) {
                throw overlap(prefix, "an existing", old);
            } else if (other != null) {
                throw overlap(other, "another provided", prefix);
            }
            earlier.add(prefix);
        }
    }

    /**
     * Returns a member that overlaps the prefix, or null. The members never overlap each other, so
     * only the two neighbors in sort order need checking.
     */
    private static @Nullable Bytes overlapping(NavigableSet<Bytes> prefixes, Bytes prefix) {
        Bytes below = prefixes.floor(prefix);
        Bytes above = prefixes.ceiling(prefix);
        if (below != null && startsWith(prefix, below)) {
            return below;
        }
        return above != null && startsWith(above, prefix) ? above : null;
    }

    private static boolean startsWith(Bytes text, Bytes start) {
        return text.length() >= start.length() && text.slice(0, start.length()).equals(start);
    }

    private static CommandException overlap(Bytes prefix, String kind, Bytes other) {
        return CommandException.error(
                "Prefix '%s' overlaps with %s prefix '%s'. Prefixes for a single client must not overlap."
                        .formatted(prefix, kind, other));
    }

    private @Nullable PushQueue pushQueueOf(long id) {
        ClientRegistry.Client client = clients.withId(id);
        if (client == null || client.session().closing().isRequested()) {
            return null;
        }
        Subscriber subscriber = client.subscriberOf(channels);
        subscriber.expectInvalidations();
        return subscriber.pushQueue();
    }

    private static void caching(ServerCall call) {
        TrackedClient tracker = call.session().subscriptions().tracker();
        if (tracker == null) {
            throw CommandException.error(
                    "CLIENT CACHING can be called only when the client is in tracking mode with"
                            + " OPTIN or OPTOUT mode enabled");
        }
        boolean yes = call.accept("YES");
        TrackingMode needed = yes ? TrackingMode.OPTIN : TrackingMode.OPTOUT;
        if (!yes && !call.accept("NO")) {
            throw CommandException.syntax();
        } else if (tracker.options().mode() != needed) {
            throw CommandException.error(
                    "CLIENT CACHING %s is only valid when tracking is enabled in %s mode."
                            .formatted(yes ? "YES" : "NO", needed));
        }
        tracker.overrideCachingOnce();
        call.reply().ok();
    }

    private void info(ServerCall call) {
        TrackedClient tracker = call.session().subscriptions().tracker();
        List<String> flags = tracker == null ? List.of("off") : flags(tracker);
        List<Bytes> prefixes = tracker == null ? List.of() : tracking.prefixes(tracker);
        Reply reply = call.reply();
        reply.map(3);
        reply.bulk("flags");
        reply.set(flags.size());
        flags.forEach(reply::bulk);
        reply.bulk("redirect");
        reply.integer(redirect(call.session()));
        reply.bulk("prefixes");
        reply.array(prefixes.size());
        prefixes.forEach(reply::bulk);
    }

    private static List<String> flags(TrackedClient tracker) {
        TrackingMode mode = tracker.options().mode();
        List<String> flags = new ArrayList<>(List.of("on"));
        if (mode != TrackingMode.READS) {
            flags.add(mode.name().toLowerCase(Locale.ROOT));
        }
        if (tracker.hasCachingOverride()) {
            flags.add(mode == TrackingMode.OPTIN ? "caching-yes" : "caching-no");
        }
        if (tracker.options().noLoop()) {
            flags.add("noloop");
        }
        if (tracker.redirectIsBroken()) {
            flags.add("broken_redirect");
        }
        return flags;
    }
}
