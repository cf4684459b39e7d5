package dev.olivine.server.commands.sets;

import dev.olivine.protocol.Request;
import dev.olivine.protocol.RequestBuilder;
import dev.olivine.server.commands.collections.CountArguments;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Element;
import dev.olivine.storage.Key;
import dev.olivine.storage.value.MemberCursor;
import dev.olivine.storage.value.SetValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;

/**
 * Runs SPOP, which is logged as the SREM of the members that it drew.
 *
 * <p>Nothing is removed until the reply is known to fit, and a stored member is valid only until
 * the set changes. So the members are first copied, straight into the requests for the log. Those
 * are no larger than the reply and count as part of it, which lets a full server pop any number.
 */
final class SetPop {
    private static final Bytes SREM = Bytes.of("SREM");
    private static final Bytes DEL = Bytes.of("DEL");

    /** A replay limits the arguments of a command, and an array limits its bytes. */
    private static final int MEMBERS_PER_RECORD = 1024;

    private static final int BYTES_PER_RECORD = 1024 * 1024;

    /** Less than this for the log is not worth a claim. */
    private static final int UNCLAIMED_BYTES = 64 * 1024;

    private final Call call;
    private final Key key;

    /** Of earlier records only the bytes are kept, since the bounds of short words take more. */
    private final List<byte[]> earlierRecords = new ArrayList<>();

    private @Nullable Request latestRecord;
    private long recordedBytes;

    /** Views of the members that are not in a record yet. */
    private final List<Bytes> drawn = new ArrayList<>();

    private int drawnBytes;

    private SetPop(Call call, Key key) {
        this.call = call;
        this.key = key;
    }

    static void run(Call call) {
        Key key = call.nextKey();
        if (call.remaining() > 1) {
            throw CommandException.syntax();
        }
        boolean counted = call.hasNext();
        long count = counted ? CountArguments.nextNotNegative(call) : 1;
        SetValue set = call.db().changing().set(key);
        if (counted) {
            call.reply().set((int) Math.min(count, set.size()));
        } else if (set.isEmpty()) {
            call.reply().nil();
        }
        if (set.isEmpty()) {
            return;
        } else if (counted && count >= set.size()) {
            call.reply().names(set.cursor());
            call.memory().requireReplyFits();
            set.clear();
            call.effects().logAs(DEL, key);
        } else if (count == 1) {
            popOne(call, key, set);
        } else {
            SetPop pop = new SetPop(call, key);
            pop.draw(set.distinctRandom(count));
            pop.removeFrom(set);
        }
    }

    /** One member needs no record, and is copied only if there is a log. */
    private static void popOne(Call call, Key key, SetValue set) {
        MemberCursor drawn = set.random(1);
        var _ = drawn.next();
        Element member = drawn.name();
        call.reply().bulk(member);
        call.memory().requireReplyFits();
        boolean isLogged = call.effects().areWanted();
        if (isLogged && member.maxLength() > UNCLAIMED_BYTES) {
            call.memory().requireForReply(member.maxLength());
        }
        Bytes name = isLogged ? member.copy() : member.bytes();
        set.remove(name);
        call.effects().logAs(SREM, key, name);
    }

    private void draw(MemberCursor members) {
        while (members.next()) {
            Bytes member = members.name().bytes();
            call.reply().bulk(member);
            drawn.add(member);
            drawnBytes += RequestBuilder.sizeOf(member.length());
            if (drawn.size() == MEMBERS_PER_RECORD || drawnBytes >= BYTES_PER_RECORD) {
                record();
            }
        }
        if (!drawn.isEmpty()) {
            record();
        }
    }

    private void record() {
        call.memory().requireReplyFits();
        int bytes =
                RequestBuilder.sizeOf(SREM.length())
                        + RequestBuilder.sizeOf(key.length())
                        + drawnBytes;
        recordedBytes += bytes;
        if (recordedBytes > UNCLAIMED_BYTES) {
            call.memory().requireForReply(recordedBytes);
        }
        RequestBuilder request = new RequestBuilder(2 + drawn.size(), bytes);
        request.add(SREM.array());
        key.copyTo(request.data(), request.add(key.length()));
        for (Bytes member : drawn) {
            member.copyTo(request.data(), request.add(member.length()));
        }
        if (latestRecord != null) {
            earlierRecords.add(latestRecord.data());
        }
        latestRecord = request.build();
        drawn.clear();
        drawnBytes = 0;
    }

    private void removeFrom(SetValue set) {
        for (byte[] record : earlierRecords) {
            apply(Request.decode(record, 0, record.length), set);
        }
        if (latestRecord != null) {
            apply(latestRecord, set);
        }
    }

    private void apply(Request removal, SetValue set) {
        for (int i = 2; i < removal.count(); i++) {
            set.remove(Arguments.word(removal, i));
        }
        call.effects().logAs(removal);
    }
}
