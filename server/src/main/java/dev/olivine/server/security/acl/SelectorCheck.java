package dev.olivine.server.security.acl;

import dev.olivine.server.security.acl.Denial.Reason;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/**
 * Checks one request against one selector. The request reports each database, key and channel that
 * it would access by calling this object, which remembers the denial to report.
 */
public final class SelectorCheck {
    /**
     * The permission for a key whose value is neither read nor changed: {@link #READ} or {@link
     * #WRITE} suffices.
     */
    public static final int EITHER = 0;

    public static final int READ = 1;
    public static final int WRITE = 2;

    private final Selector selector;
    private final AccessRequest request;
    private final int databases;
    private @Nullable Denial denial;
    private int passed;

    SelectorCheck(Selector selector, AccessRequest request, int databases) {
        this.selector = selector;
        this.request = request;
        this.databases = databases;
        if (!request.isForEveryone() && !selector.allowsCommand(request)) {
            denial = new Denial(Reason.COMMAND, request.names().getFirst());
        }
    }

    /**
     * Checks a database that an argument names. An index out of range is left for the command to
     * refuse.
     */
    public void database(long index) {
        if (index >= 0 && index < databases && !selector.allowsDatabase((int) index)) {
            deny(new Denial(Reason.DATABASE, Long.toString(index)));
        }
    }

    public void selectedDatabase(int index) {
        if (!selector.allowsDatabase(index)) {
            deny(new Denial(Reason.DATABASE, request.word(0)));
        }
    }

    public void everyDatabase() {
        for (int index = 0; index < databases; index++) {
            selectedDatabase(index);
        }
    }

    public void key(Bytes key, int permissions) {
        if (denial == null && !countIfAllowed(selector.allowsKey(key, permissions))) {
            deny(new Denial(Reason.KEY, shorten(key)));
        }
    }

    /** Checks access to every key that starts with a prefix, whether or not one exists now. */
    public void keysUnder(Bytes prefix, int permissions) {
        if (denial == null && !countIfAllowed(selector.allowsKeysUnder(prefix, permissions))) {
            deny(new Denial(Reason.KEY, shorten(prefix) + "*"));
        }
    }

    /**
     * Checks read access to all keys, for a command whose keys are not known in advance. {@code
     * reply} is the error if it is denied.
     */
    public void anyKey(String reply) {
        if (denial == null && !countIfAllowed(selector.allowsKeysUnder(Bytes.EMPTY, READ))) {
            deny(new Denial(Reason.KEY, "*", reply));
        }
    }

    public void channel(Bytes name, boolean isPattern) {
        if (denial == null && !countIfAllowed(selector.allowsChannel(name, isPattern))) {
            deny(new Denial(Reason.CHANNEL, shorten(name)));
        }
    }

    @Nullable Denial denial() {
        return denial;
    }

    /**
     * Whether this check passed more steps than another. If every selector denies a request, the
     * furthest one gives the most useful reason.
     */
    boolean gotFurtherThan(SelectorCheck other) {
        if (denial == null || other.denial == null) {
            return other.denial != null;
        }
        int order = denial.reason().compareTo(other.denial.reason());
        return order > 0 || (order == 0 && passed > other.passed);
    }

    private boolean countIfAllowed(boolean allowed) {
        passed += allowed ? 1 : 0;
        return allowed;
    }

    private void deny(Denial found) {
        if (denial == null || found.reason().compareTo(denial.reason()) < 0) {
            denial = found;
        }
    }

    private static String shorten(Bytes text) {
        return text.slice(0, Math.min(text.length(), Denial.MAX_TEXT_BYTES)).toString();
    }
}
