package dev.olivine.server.commands.keys;

import dev.olivine.protocol.Integers;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.Entry;

import java.util.Locale;

/** The four ways to say when a key expires, named as SET names them. */
public enum ExpiryOption {
    EX(1000, true),
    PX(1, true),
    EXAT(1000, false),
    PXAT(1, false);

    private static final Bytes PEXPIREAT = Bytes.of("PEXPIREAT");

    private final int unitMillis;
    private final boolean relative;

    ExpiryOption(int unitMillis, boolean relative) {
        this.unitMillis = unitMillis;
        this.relative = relative;
    }

    /**
     * Converts seconds or milliseconds to a deadline in Unix milliseconds, which may be negative.
     */
    long resolve(Call call, long amount) {
        try {
            return Math.addExact(Math.multiplyExact(amount, unitMillis), origin(call));
        } catch (ArithmeticException e) {
            throw invalid(call);
        }
    }

    /** Like {@link #resolve}, but rejects an amount of zero or less, as SET does. */
    public long resolvePositive(Call call, long amount) {
        if (amount <= 0) {
            throw invalid(call);
        }
        return resolve(call, amount);
    }

    /** Like {@link #resolve}, but rejects a negative amount, as the hash field commands do. */
    public long resolveNotNegative(Call call, long amount) {
        if (amount < 0) {
            throw invalid(call);
        }
        return resolve(call, amount);
    }

    /** Converts a deadline in Unix milliseconds back to this option's unit, rounded to nearest. */
    public long fromDeadline(Call call, long deadline) {
        long millis = Math.max(deadline - origin(call), 0);
        return unitMillis == 1 ? millis : millis / 1000 + (millis % 1000 >= 500 ? 1 : 0);
    }

    /**
     * Sets an existing key's deadline, or deletes the key if the deadline has passed, and logs it.
     */
    public static void apply(Call call, Key key, long deadline) {
        if (call.hasPassed(deadline)) {
            expireNow(call, key);
        } else {
            if (!call.memory().hasReserve() && !hasDeadline(call, key)) {
                throw call.memory().outOfMemory();
            }
            call.setDeadline(key, deadline);
            if (call.effects().areWanted()) {
                call.effects().logAs(PEXPIREAT, key, Bytes.of(Integers.toBytes(deadline)));
            }
        }
    }

    /** Only a key's first deadline takes memory. */
    private static boolean hasDeadline(Call call, Key key) {
        Entry entry = call.db().find(key);
        return entry != null && entry.expires();
    }

    /** Deletes a key whose new deadline has passed, if it exists. */
    public static void expireNow(Call call, Key key) {
        if (call.db().expireNow(key)) {
            call.effects().logAs(UnitOfWork.DEL, key);
        }
    }

    private long origin(Call call) {
        return relative ? call.now() : 0;
    }

    private static CommandException invalid(Call call) {
        String command = call.request().text(0, Integer.MAX_VALUE).toLowerCase(Locale.ROOT);
        return CommandException.error("invalid expire time in '" + command + "' command");
    }
}
