package dev.olivine.server.session;

import dev.olivine.protocol.MemoryAllowance;
import dev.olivine.server.engine.blocking.BlockedClient;
import dev.olivine.server.events.pubsub.Subscriber;
import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.events.tracking.TrackedClient;
import dev.olivine.server.security.acl.User;
import dev.olivine.server.security.acl.Users;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.WatchedKeys;

import org.jspecify.annotations.Nullable;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * One client's state. Only the thread that serves the client changes it. CLIENT LIST reads it from
 * others without a lock, and may see it a moment late.
 */
public final class ClientSession {
    private final long id;
    private final MemoryAllowance allowance;
    private final Reply reply;
    private final ReplyMode replyMode = new ReplyMode();
    private final WatchedKeys watch = new WatchedKeys();
    private @Nullable Transaction transaction;
    private volatile @Nullable Subscriber subscriber;
    private volatile @Nullable BlockedClient blockedClient;
    private volatile @Nullable User user;
    private Runnable linkCheck = () -> {};
    private SyncOptions syncOptions = SyncOptions.UNSAID;
    private @Nullable StreamedReply download;
    private @Nullable TrackedClient tracker;
    private Set<ClientFlag> flags = Set.of();
    private boolean noTouch;
    private long watchBytes;
    private int database;
    private boolean hidesDatabase;
    private boolean authenticated;
    private boolean closing;
    private boolean outlastsServer;
    private String name = "";
    private String libraryName = "";
    private String libraryVersion = "";
    private String lastCommand = "NULL";
    private long commands;

    public ClientSession(long id, MemoryAllowance allowance) {
        this.id = id;
        this.allowance = allowance;
        this.reply = new Reply(allowance);
    }

    public long id() {
        return id;
    }

    public MemoryAllowance allowance() {
        return allowance;
    }

    public Reply reply() {
        return reply;
    }

    public ReplyMode replyMode() {
        return replyMode;
    }

    public int database() {
        return database;
    }

    /** The number that clients know the selected database by. */
    public int shownDatabase() {
        return hidesDatabase ? 0 : database;
    }

    /** On a cluster's node, where the selected database is the group of the latest request. */
    public void hideDatabase() {
        hidesDatabase = true;
    }

    public void select(int database) {
        this.database = database;
    }

    /** Whether the client logged in, or came when that was not needed. */
    public boolean isAuthenticated() {
        return authenticated;
    }

    public void setAuthenticated(boolean authenticated) {
        this.authenticated = authenticated;
    }

    public void setUser(@Nullable User user) {
        this.user = user;
    }

    /** Null for the server's own client, which no rule binds. */
    public @Nullable User user() {
        return user;
    }

    public String userName() {
        User current = user;
        return current == null ? Users.DEFAULT : current.name();
    }

    /** Whether its requests must be checked against rules. */
    public boolean isRestricted() {
        User current = user;
        return current != null && !current.isUnrestricted();
    }

    public boolean mayHear(SubscriptionKind kind, Bytes name) {
        User current = user;
        return current == null
                || current.rights().allowsChannel(name, kind == SubscriptionKind.PATTERN);
    }

    public boolean isClosing() {
        return closing;
    }

    /** Runs no more of this client's requests, and closes once its replies are sent. */
    public void closeAfterReply() {
        closing = true;
    }

    /**
     * Like {@link #closeAfterReply}, but the socket stays open until the server has stopped. A
     * script that waits for it to close can then start the next server at once.
     */
    public void closeWithServer() {
        closing = true;
        outlastsServer = true;
    }

    /** Like {@link #closeAfterReply}, with a download after the replies. */
    public void closeAfter(StreamedReply last) {
        closing = true;
        download = last;
    }

    public @Nullable StreamedReply download() {
        return download;
    }

    public SyncOptions syncOptions() {
        return syncOptions;
    }

    public void setSyncOptions(SyncOptions backupWish) {
        this.syncOptions = backupWish;
    }

    public boolean outlastsServer() {
        return outlastsServer;
    }

    /** The open transaction, between MULTI and EXEC. */
    public @Nullable Transaction transaction() {
        return transaction;
    }

    public void beginTransaction() {
        transaction = new Transaction();
    }

    public void endTransaction() {
        if (transaction != null) {
            allowance.release(transaction.bytes());
            transaction = null;
        }
    }

    /** Null until the client first sends a command about subscriptions. */
    public @Nullable Subscriber subscriber() {
        return subscriber;
    }

    /** Any thread may ask. */
    synchronized Subscriber subscriberOr(Supplier<Subscriber> maker) {
        Subscriber current = subscriber;
        if (current == null) {
            current = maker.get();
            subscriber = current;
        }
        return current;
    }

    /** Null unless CLIENT TRACKING is on. */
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

    public Set<ClientFlag> flags() {
        return flags;
    }

    public void setFlag(ClientFlag preference, boolean on) {
        Set<ClientFlag> changed = EnumSet.noneOf(ClientFlag.class);
        changed.addAll(flags);
        var _ = on ? changed.add(preference) : changed.remove(preference);
        flags = changed;
        noTouch = changed.contains(ClientFlag.NO_TOUCH);
    }

    public boolean isNoTouch() {
        return noTouch;
    }

    /** Ends tracking and every subscription, and forgets the messages that wait. */
    public void endSubscriptions() {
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

    /** Whether the client waits for messages or for MONITOR's lines. */
    public boolean isListening() {
        Subscriber current = subscriber;
        return current != null && current.isListening();
    }

    public boolean isMonitor() {
        Subscriber current = subscriber;
        return current != null && current.isMonitor();
    }

    /** RESP2 cannot tell a message from a reply, so its subscribers may send few commands. */
    public boolean isInSubscribedMode() {
        return isSubscribed() && reply.version() == 2;
    }

    /** The client's blocked request, until its own thread has taken the outcome. */
    public @Nullable BlockedClient blockedClient() {
        return blockedClient;
    }

    public void setBlockedClient(@Nullable BlockedClient blockedClient) {
        this.blockedClient = blockedClient;
    }

    public boolean isBlocked() {
        BlockedClient current = blockedClient;
        return current != null && current.isWaiting();
    }

    /** Sets what another thread runs to have a wait abandoned if the client has disconnected. */
    public void checkLinkWith(Runnable check) {
        linkCheck = check;
    }

    public Runnable linkCheck() {
        return linkCheck;
    }

    /** Makes sure that nothing more is taken for a client that is going. Any thread may call it. */
    public void abandonWait() {
        BlockedClient current = blockedClient;
        if (current != null) {
            current.end(BlockedClient.Ending.ABANDONED);
        }
    }

    public WatchedKeys watch() {
        return watch;
    }

    /** Counts memory that the watch holds; negative to give it back. False if there is none. */
    public boolean chargeWatch(long bytes) {
        if (bytes < 0) {
            allowance.release(-bytes);
        } else if (!allowance.reserve(bytes)) {
            return false;
        }
        watchBytes += bytes;
        return true;
    }

    public long watchBytes() {
        return watchBytes;
    }

    /** The shards that ending the transaction and the watch needs. */
    public long shardSet() {
        return watch.shardSet() | (transaction == null ? 0 : transaction.shardSet());
    }

    public String name() {
        return name;
    }

    public void setName(String name) {
        this.name = name;
    }

    public String libraryName() {
        return libraryName;
    }

    public void setLibraryName(String libraryName) {
        this.libraryName = libraryName;
    }

    public String libraryVersion() {
        return libraryVersion;
    }

    public void setLibraryVersion(String libraryVersion) {
        this.libraryVersion = libraryVersion;
    }

    public String lastCommand() {
        return lastCommand;
    }

    @SuppressWarnings("ReferenceEquality") // Spares a write barrier when the command repeats.
    public void noteCommand(String commandName) {
        if (lastCommand != commandName) {
            lastCommand = commandName;
        }
    }

    public long commands() {
        return commands;
    }

    public void countCommand() {
        commands++;
    }
}
