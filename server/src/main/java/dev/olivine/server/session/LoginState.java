package dev.olivine.server.session;

import dev.olivine.server.events.pubsub.SubscriptionKind;
import dev.olivine.server.security.acl.User;
import dev.olivine.server.security.acl.Users;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** Which ACL user a client is, and whether it has logged in. */
public final class LoginState {
    private volatile @Nullable User user;
    private boolean authenticated;

    LoginState() {}

    /** Returns whether the client logged in, or connected when no password was needed. */
    public boolean isAuthenticated() {
        return authenticated;
    }

    public void setAuthenticated(boolean authenticated) {
        this.authenticated = authenticated;
    }

    /** Returns null for the program that embeds the server, which no rule binds. */
    public @Nullable User user() {
        return user;
    }

    public void setUser(@Nullable User user) {
        this.user = user;
    }

    public String userName() {
        User current = user;
        return current == null ? Users.DEFAULT : current.name();
    }

    /** Returns whether the client's requests must be checked against its user's rules. */
    public boolean isRestricted() {
        User current = user;
        return current != null && !current.isUnrestricted();
    }

    /**
     * Returns whether the user has a {@code SelectorCheck} permission for every key with a prefix.
     */
    public boolean mayUseKeysUnder(int database, Bytes prefix, int permission) {
        User current = user;
        return current == null || current.rights().allowsKeysUnder(database, prefix, permission);
    }

    /** Returns whether the user may subscribe to a channel or a pattern. */
    public boolean mayHear(SubscriptionKind kind, Bytes name) {
        User current = user;
        return current == null
                || current.rights().allowsChannel(name, kind == SubscriptionKind.PATTERN);
    }
}
