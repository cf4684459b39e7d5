package dev.olivine.server.commands.transfer;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.AccessHistory;
import dev.olivine.storage.value.Entry;

/** The options of RESTORE. A number that was not given is negative. */
record RestoreOptions(boolean replace, boolean absolute, long idleSeconds, long frequency) {
    private static final int MAX_FREQUENCY = 255;

    static RestoreOptions parse(Call call) {
        boolean replace = false;
        boolean absolute = false;
        long idleSeconds = -1;
        long frequency = -1;
        while (call.hasNext()) {
            if (call.accept("REPLACE")) {
                replace = true;
            } else if (call.accept("ABSTTL")) {
                absolute = true;
            } else if (frequency < 0 && call.accept("IDLETIME")) {
                idleSeconds = call.nextLong();
                if (idleSeconds < 0) {
                    throw CommandException.error("Invalid IDLETIME value, must be >= 0");
                }
            } else if (idleSeconds < 0 && call.accept("FREQ")) {
                frequency = call.nextLong();
                if (frequency < 0 || frequency > MAX_FREQUENCY) {
                    throw CommandException.error("Invalid FREQ value, must be >= 0 and <= 255");
                }
            } else {
                throw CommandException.syntax();
            }
        }
        return new RestoreOptions(replace, absolute, idleSeconds, frequency);
    }

    long deadline(Bytes ttl, long now) {
        long millis = Arguments.parseLong(ttl);
        if (millis < 0) {
            throw CommandException.error("Invalid TTL value, must be >= 0");
        } else if (!absolute && millis > Long.MAX_VALUE - now) {
            throw CommandException.error("invalid expire time in 'restore' command");
        }
        return millis == 0 ? NO_DEADLINE : absolute ? millis : now + millis;
    }

    void applyAccessHistory(AccessHistory history, Entry entry) {
        if (idleSeconds >= 0) {
            history.setIdle(entry, idleSeconds);
        } else if (frequency >= 0) {
            history.setFrequency(entry, (int) frequency);
        }
    }
}
