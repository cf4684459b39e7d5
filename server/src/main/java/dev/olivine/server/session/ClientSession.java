package dev.olivine.server.session;

import dev.olivine.protocol.MemoryAllowance;

import org.jspecify.annotations.Nullable;

import java.util.EnumSet;
import java.util.Set;

/**
 * One client's state, in a part for each subject. Only the thread that serves the client changes
 * it. CLIENT LIST reads it from other threads without a lock, and may see it a moment late.
 */
public final class ClientSession {
    private final long id;
    private final MemoryAllowance allowance;
    private final Reply reply;
    private final MultiState multi;
    private final LoginState login = new LoginState();
    private final ClientInfo info = new ClientInfo();
    private final ClientSubscriptions subscriptions = new ClientSubscriptions();
    private final BlockingState blocking = new BlockingState();
    private final CloseRequest closing = new CloseRequest();
    private final ReplyMode replyMode = new ReplyMode();
    private @Nullable SyncOptions syncOptions;
    private Set<ClientFlag> flags = Set.of();
    private boolean isRemote;
    private boolean noTouch;
    private int database;
    private boolean hidesDatabase;

    public ClientSession(long id, MemoryAllowance allowance) {
        this.id = id;
        this.allowance = allowance;
        this.reply = new Reply(allowance);
        this.multi = new MultiState(allowance);
    }

    public long id() {
        return id;
    }

    /** Returns whether it came over TCP from an address other than loopback. */
    public boolean isRemote() {
        return isRemote;
    }

    /** Notes where the client came from, before its first request. */
    public void setRemote(boolean isRemote) {
        this.isRemote = isRemote;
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

    public LoginState login() {
        return login;
    }

    public ClientInfo info() {
        return info;
    }

    public MultiState multi() {
        return multi;
    }

    public ClientSubscriptions subscriptions() {
        return subscriptions;
    }

    public BlockingState blocking() {
        return blocking;
    }

    public CloseRequest closing() {
        return closing;
    }

    public int database() {
        return database;
    }

    public void select(int database) {
        this.database = database;
    }

    /** Returns the number by which the client knows its selected database. */
    public int shownDatabase() {
        return hidesDatabase ? 0 : database;
    }

    /**
     * Shows database 0 from now on. On a cluster's node, each request selects the database of its
     * group.
     */
    public void hideDatabase() {
        hidesDatabase = true;
    }

    public SyncOptions syncOptions() {
        if (syncOptions == null) {
            syncOptions = new SyncOptions();
        }
        return syncOptions;
    }

    public Set<ClientFlag> flags() {
        return flags;
    }

    public void setFlag(ClientFlag flag, boolean on) {
        Set<ClientFlag> changed = EnumSet.noneOf(ClientFlag.class);
        changed.addAll(flags);
        var _ = on ? changed.add(flag) : changed.remove(flag);
        flags = changed;
        noTouch = changed.contains(ClientFlag.NO_TOUCH);
    }

    /**
     * Returns whether {@link ClientFlag#NO_TOUCH} is set. Every command asks, so it is kept in a
     * field.
     */
    public boolean isNoTouch() {
        return noTouch;
    }

    /**
     * RESP2 cannot tell a message from a reply, so its subscribers may send only a few commands.
     */
    public boolean isInSubscribedMode() {
        return subscriptions.isSubscribed() && reply.version() == 2;
    }
}
