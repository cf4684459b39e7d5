package dev.olivine.server.security.acl;

/**
 * An ACL user and its current rights. Sessions refer to this object, so a change applies to their
 * next request.
 */
public final class User {
    private final String name;
    private volatile UserRights rights;
    private volatile String line;
    private volatile boolean unrestricted;
    private volatile boolean removed;

    User(String name, UserRights rights) {
        this.name = name;
        this.rights = rights;
        this.line = lineOf(name, rights);
        this.unrestricted = rights.allowEverything();
    }

    public String name() {
        return name;
    }

    public UserRights rights() {
        return rights;
    }

    /** Whether the user may do everything, so that its requests need no check. */
    public boolean isUnrestricted() {
        return unrestricted;
    }

    public boolean isRemoved() {
        return removed;
    }

    /** The user's line in ACL LIST and in a file. */
    public String line() {
        return line;
    }

    private static String lineOf(String name, UserRights rights) {
        return "user " + name + " " + rights.rules();
    }

    void setRights(UserRights next) {
        rights = next;
        line = lineOf(name, next);
        unrestricted = next.allowEverything();
    }

    /**
     * Marks the user as deleted. Its rights are revoked too, in case a client logs in while the
     * user's other clients are being closed.
     */
    void remove() {
        setRights(UserRights.none(false));
        removed = true;
    }
}
