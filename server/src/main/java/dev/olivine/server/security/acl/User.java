package dev.olivine.server.security.acl;

/** A name with its current rights. Its clients hold it, so a change reaches their next request. */
public final class User {
    private final String name;
    private volatile UserRights rights;
    private volatile boolean unrestricted;
    private volatile boolean removed;

    User(String name, UserRights rights) {
        this.name = name;
        this.rights = rights;
        this.unrestricted = rights.allowEverything();
    }

    public String name() {
        return name;
    }

    public UserRights rights() {
        return rights;
    }

    /** Whether no request of this user needs to be looked at. */
    public boolean isUnrestricted() {
        return unrestricted;
    }

    public boolean isRemoved() {
        return removed;
    }

    /** The user's line in ACL LIST and in a file. */
    public String line() {
        return "user " + name + " " + rights.rules();
    }

    void grant(UserRights next) {
        rights = next;
        unrestricted = next.allowEverything();
    }

    /** A client that logs in just as the others are closed is left with no rights. */
    void remove() {
        grant(UserRights.none(false));
        removed = true;
    }
}
