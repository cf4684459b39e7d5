package dev.olivine.server.commands.connection;

import static java.util.stream.Collectors.joining;

import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.events.tracking.TrackingOptions;
import dev.olivine.server.session.ClientConnection;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientRegistry.Client;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;

import org.jspecify.annotations.Nullable;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.Comparator;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Formats a client as a line of CLIENT LIST. */
public final class ClientListLine {
    private static final Pattern ZERO_GROUPS = Pattern.compile("(^|:)0(:0)+(:|$)");

    private ClientListLine() {}

    /** Returns a session's line without the newline, or "" if the session has no connection. */
    public static String of(ClientRegistry clients, ClientSession session) {
        Client client = clients.of(session);
        return client == null ? "" : of(client).stripTrailing();
    }

    static String of(Client client) {
        ClientSession session = client.session();
        ClientConnection.Usage usage = client.link().usage();
        Transaction transaction = session.multi().transaction();
        return String.format(
                Locale.ROOT,
                "id=%d addr=%s laddr=%s fd=-1 name=%s age=%d idle=%d flags=%s db=%d sub=%d psub=%d"
                        + " ssub=%d multi=%d watch=%d qbuf=%d qbuf-free=%d argv-mem=0 multi-mem=%d"
                        + " obl=%d oll=0 omem=%d tot-mem=%d cmd=%s user=%s redir=%d resp=%d"
                        + " lib-name=%s lib-ver=%s tot-net-in=%d tot-net-out=%d tot-cmds=%d\n",
                session.id(),
                address(client.link().remoteAddress()),
                address(client.link().localAddress()),
                session.info().name(),
                usage.age(),
                usage.idle(),
                flags(client),
                session.shownDatabase(),
                subscriptions(session, SubscriptionKind.CHANNEL),
                subscriptions(session, SubscriptionKind.PATTERN),
                subscriptions(session, SubscriptionKind.SHARD_CHANNEL),
                transaction == null ? -1 : transaction.requests().size(),
                session.multi().watch().size(),
                usage.inputBuffered(),
                usage.inputFree(),
                transaction == null ? 0 : transaction.bytes(),
                session.reply().size(),
                usage.outputBuffered(),
                client.account().heldBytes(),
                session.info().lastCommand(),
                session.login().userName(),
                TrackingCommands.redirect(session),
                session.reply().version(),
                session.info().libraryName(),
                session.info().libraryVersion(),
                usage.received(),
                usage.sent(),
                session.info().commands());
    }

    static String flags(Client client) {
        ClientSession session = client.session();
        String flags =
                (session.subscriptions().isMonitor() ? "O" : "")
                        + (session.subscriptions().isSubscribed() ? "P" : "")
                        + (session.multi().transaction() != null ? "x" : "")
                        + (session.blocking().isWaiting() ? "b" : "")
                        + trackingFlags(session.subscriptions().tracker())
                        + (session.closing().isRequested() ? "c" : "")
                        + (client.link().localAddress() instanceof UnixDomainSocketAddress
                                ? "U"
                                : "")
                        + session.flags().stream().map(ClientFlag::letter).collect(joining());
        return flags.isEmpty() ? "N" : flags;
    }

    private static String trackingFlags(@Nullable TrackedClient tracker) {
        if (tracker == null) {
            return "";
        }
        return (tracker.redirectIsBroken() ? "tR" : "t")
                + (tracker.options().mode() == TrackingOptions.Mode.BCAST ? "B" : "");
    }

    private static int subscriptions(ClientSession session, SubscriptionKind kind) {
        Subscriber subscriber = session.subscriptions().subscriber();
        return subscriber == null ? 0 : subscriber.count(kind);
    }

    public static String address(SocketAddress address) {
        if (!(address instanceof InetSocketAddress inet)) {
            return address + ":0";
        }
        String ip = ip(address);
        return (ip.contains(":") ? "[" + ip + "]" : ip) + ":" + inet.getPort();
    }

    /** Formats an IP address. The JDK writes every zero in IPv6, where Redis writes "::1". */
    static String ip(SocketAddress address) {
        if (!(address instanceof InetSocketAddress inet)) {
            return "";
        }
        String full = inet.getAddress().getHostAddress();
        return ZERO_GROUPS
                .matcher(full)
                .results()
                .max(Comparator.comparingInt((MatchResult zeros) -> zeros.group().length()))
                .map(zeros -> full.substring(0, zeros.start()) + "::" + full.substring(zeros.end()))
                .orElse(full);
    }
}
