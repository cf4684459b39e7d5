package dev.olivine.server.session;

import dev.olivine.protocol.Allowance;
import dev.olivine.server.access.User;
import dev.olivine.server.access.Users;
import dev.olivine.server.blocking.Waiter;
import dev.olivine.server.pubsub.Kind;
import dev.olivine.server.pubsub.Subscriber;
import dev.olivine.server.tracking.Tracker;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Watch;

import org.jspecify.annotations.Nullable;

import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;

/**
 * One client's state. Only the thread that serves the client changes it. CLIENT LIST reads it from
 * others without a lock, and may see it a moment late.
 */
public final class Session {
    private final long id;
    private final Allowance allowance;
    private final Reply reply;
    private final Silence silence = new Silence();
    private final Watch watch = new Watch();
    private @Nullable Transaction transaction;
    private volatile @Nullable Subscriber subscriber;
    private volatile @Nullable Waiter waiter;
    private volatile @Nullable User user;
    private Runnable linkCheck = () -> {};
    private BackupWish backupWish = BackupWish.UNSAID;
    private @Nullable Download download;
    private @Nullable Tracker tracker;
    private Set<Preference> preferences = Set.of();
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

    public Session(long id, Allowance allowance) {
        this.id = id;
        this.allowance = allowance;
        this.reply = new Reply(allowance);
    }

    public long id() {
        return id;
    }

    public Allowance allowance() {
        return allowance;
    }

    public Reply reply() {
        return reply;
    }

    public Silence silence() {
        return silence;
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

    public boolean mayHear(Kind kind, Bytes name) {
        User current = user;
        return current == null || current.rights().allowsChannel(name, kind == Kind.PATTERN);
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
    public void closeAfter(Download last) {
        closing = true;
        download = last;
    }

    public @Nullable Download download() {
        return download;
    }

    public BackupWish backupWish() {
        return backupWish;
    }

    public void setBackupWish(BackupWish backupWish) {
        this.backupWish = backupWish;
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
    public @Nullable Tracker tracker() {
        return tracker;
    }

    public void beginTracking(Tracker tracker) {
        this.tracker = tracker;
    }

    public void endTracking() {
        if (tracker != null) {
            tracker.stop();
            tracker = null;
        }
    }

    public Set<Preference> preferences() {
        return preferences;
    }

    public void prefer(Preference preference, boolean on) {
        Set<Preference> changed = EnumSet.noneOf(Preference.class);
        changed.addAll(preferences);
        var _ = on ? changed.add(preference) : changed.remove(preference);
        preferences = changed;
        noTouch = changed.contains(Preference.NO_TOUCH);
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
            ending.mailbox().discard();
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
    public @Nullable Waiter waiter() {
        return waiter;
    }

    public void setWaiter(@Nullable Waiter waiter) {
        this.waiter = waiter;
    }

    public boolean isBlocked() {
        Waiter current = waiter;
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
        Waiter current = waiter;
        if (current != null) {
            current.end(Waiter.Ending.ABANDONED);
        }
    }

    public Watch watch() {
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
