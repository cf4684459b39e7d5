package dev.olivine.server.commands.connection;

import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.events.tracking.TrackingOptions;
import dev.olivine.server.session.ClientConnection;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientInfo;
import dev.olivine.server.session.ClientRegistry;
import dev.olivine.server.session.ClientRegistry.Client;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;

import org.jspecify.annotations.Nullable;

import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.Comparator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Formats a client as a line of CLIENT LIST. */
public final class ClientListLine {
    private static final Pattern ZERO_GROUPS = Pattern.compile("(^|:)0(:0)+(:|$)");

    /** The usual length of a line. */
    static final int USUAL_BYTES = 352;

    private ClientListLine() {}

    /** Returns a session's line without the newline, or "" if the session has no connection. */
    public static String of(ClientRegistry clients, ClientSession session) {
        Client client = clients.of(session);
        StringBuilder line = new StringBuilder();
        if (client != null) {
            append(client, line);
        }
        return line.toString().stripTrailing();
    }

    static void append(Client client, StringBuilder line) {
        ClientSession session = client.session();
        ClientConnection.Usage usage = client.link().usage();
        Transaction transaction = session.multi().transaction();
        line.append("id=").append(session.id());
        line.append(addresses(client));
        line.append(" fd=-1 name=").append(session.info().name());
        line.append(" age=").append(usage.age());
        line.append(" idle=").append(usage.idle());
        line.append(" flags=").append(flags(client));
        line.append(" capa=").append(capabilities(client));
        line.append(" db=").append(session.shownDatabase());
        line.append(" sub=").append(subscriptions(session, SubscriptionKind.CHANNEL));
        line.append(" psub=").append(subscriptions(session, SubscriptionKind.PATTERN));
        line.append(" ssub=").append(subscriptions(session, SubscriptionKind.SHARD_CHANNEL));
        line.append(" multi=").append(transaction == null ? -1 : transaction.requests().size());
        line.append(" watch=").append(session.multi().watch().size());
        line.append(" qbuf=").append(usage.inputBuffered());
        line.append(" qbuf-free=").append(usage.inputFree());
        line.append(" argv-mem=0 multi-mem=").append(transaction == null ? 0 : transaction.bytes());
        line.append(" rbs=").append(session.reply().buffer().length);
        line.append(" rbp=").append(usage.replyPeak());
        line.append(" obl=").append(session.reply().size());
        line.append(" oll=0 omem=").append(usage.outputBuffered());
        line.append(" tot-mem=").append(client.account().heldBytes());
        line.append(usage.outputBuffered() > 0 ? " events=rw" : " events=r");
        line.append(" cmd=").append(session.info().lastCommand());
        line.append(" user=").append(session.login().userName());
        line.append(" redir=").append(TrackingCommands.redirect(session));
        line.append(" resp=").append(session.reply().version());
        line.append(" lib-name=").append(session.info().libraryName());
        line.append(" lib-ver=").append(session.info().libraryVersion());
        line.append(" tot-net-in=").append(usage.received());
        line.append(" tot-net-out=").append(usage.sent());
        line.append(" tot-cmds=").append(session.info().commands());
        line.append('\n');
    }

    private static String addresses(Client client) {
        ClientInfo info = client.session().info();
        if (info.addresses().isEmpty()) {
            info.setAddresses(
                    " addr="
                            + address(client.link().remoteAddress())
                            + " laddr="
                            + address(client.link().localAddress()));
        }
        return info.addresses();
    }

    static String flags(Client client) {
        ClientSession session = client.session();
        boolean isReplica = session.flags().contains(ClientFlag.REPLICA);
        String flags =
                (session.subscriptions().isMonitor() ? "O" : "")
                        + (session.subscriptions().isSubscribed() ? "P" : "")
                        + (session.multi().transaction() != null ? "x" : "")
                        + (session.blocking().isWaiting() ? "b" : "")
                        + trackingFlags(session.subscriptions().tracker())
                        + (session.closing().isRequested() && !isReplica ? "c" : "")
                        + (client.link().localAddress() instanceof UnixDomainSocketAddress
                                ? "U"
                                : "");
        for (ClientFlag flag : session.flags()) {
            flags += flag.letter();
        }
        return flags.isEmpty() ? "N" : flags;
    }

    static String capabilities(Client client) {
        return client.session().flags().contains(ClientFlag.FOLLOWS_REDIRECTS) ? "r" : "";
    }

    private static String trackingFlags(@Nullable TrackedClient tracker) {
        if (tracker == null) {
            return "";
        }
        return (tracker.redirectIsBroken() ? "tR" : "t")
                + (tracker.options().mode() == TrackingOptions.TrackingMode.BCAST ? "B" : "");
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
    public static String ip(SocketAddress address) {
        if (!(address instanceof InetSocketAddress inet)) {
            return "";
        }
        String full = inet.getAddress().getHostAddress();
        if (full.indexOf(':') < 0) {
            return full;
        }
        return ZERO_GROUPS
                .matcher(full)
                .results()
                .max(Comparator.comparingInt((MatchResult zeros) -> zeros.group().length()))
                .map(zeros -> full.substring(0, zeros.start()) + "::" + full.substring(zeros.end()))
                .orElse(full);
    }
}
