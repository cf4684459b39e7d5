package dev.olivine.server.security.acl;

import dev.olivine.server.security.acl.Denial.Reason;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

/** One selector's look at one request, which shows it everything that it would reach. */
public final class SelectorCheck {
    /** As the permissions that a key needs: either will do, since no data is read or changed. */
    public static final int EITHER = 0;

    public static final int READ = 1;
    public static final int WRITE = 2;

    private final Selector selector;
    private final AccessRequest attempt;
    private final int databases;
    private @Nullable Denial denial;
    private int passed;

    SelectorCheck(Selector selector, AccessRequest attempt, int databases) {
        this.selector = selector;
        this.attempt = attempt;
        this.databases = databases;
        if (!attempt.isForEveryone() && !selector.allowsCommand(attempt)) {
            denial = new Denial(Reason.COMMAND, attempt.names().getFirst());
        }
    }

    /** A database that an argument names. One that does not exist is left to the command. */
    public void database(long index) {
        if (index >= 0 && index < databases && !selector.allowsDatabase((int) index)) {
            deny(new Denial(Reason.DATABASE, Long.toString(index)));
        }
    }

    public void selectedDatabase(int index) {
        if (!selector.allowsDatabase(index)) {
            deny(new Denial(Reason.DATABASE, attempt.word(0)));
        }
    }

    public void everyDatabase() {
        for (int index = 0; index < databases; index++) {
            selectedDatabase(index);
        }
    }

    public void key(Bytes key, int permissions) {
        if (denial == null && !pass(selector.allowsKey(key, permissions))) {
            deny(new Denial(Reason.KEY, shorten(key)));
        }
    }

    /** Every key that starts with a prefix, whether or not there is one now. */
    public void keysUnder(Bytes prefix, int permissions) {
        if (denial == null && !pass(selector.allowsKeysUnder(prefix, permissions))) {
            deny(new Denial(Reason.KEY, shorten(prefix) + "*"));
        }
    }

    /** Reads keys that cannot be known beforehand, and has an error of its own for that. */
    public void anyKey(String reply) {
        if (denial == null && !pass(selector.allowsKeysUnder(Bytes.EMPTY, READ))) {
            deny(new Denial(Reason.KEY, "*", reply));
        }
    }

    public void channel(Bytes name, boolean isPattern) {
        if (denial == null && !pass(selector.allowsChannel(name, isPattern))) {
            deny(new Denial(Reason.CHANNEL, shorten(name)));
        }
    }

    @Nullable Denial denial() {
        return denial;
    }

    /** Of two selectors that refuse, the one that got further has the more useful reason. */
    boolean gotFurtherThan(SelectorCheck other) {
        if (denial == null || other.denial == null) {
            return other.denial != null;
        }
        int order = denial.reason().compareTo(other.denial.reason());
        return order > 0 || (order == 0 && passed > other.passed);
    }

    private boolean pass(boolean allowed) {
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
