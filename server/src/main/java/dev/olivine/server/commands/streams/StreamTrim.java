package dev.olivine.server.commands.streams;

import dev.olivine.server.dispatch.api.Call;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.Key;
import dev.olivine.storage.StreamId;
import dev.olivine.storage.stream.PendingEntry;
import dev.olivine.storage.stream.StreamCursor;
import dev.olivine.storage.value.ConsumerGroup;
import dev.olivine.storage.value.StreamValue;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;

/**
 * One trim of a stream, by XADD or XTRIM.
 *
 * <p>It is logged as an exact MAXLEN for the entries that went from the front. DELREF adds an XACK
 * for each group. ACKED may leave entries standing and delete later ones, for which it adds an
 * XDEL, and an XSETID that undoes XDEL's change to {@code max-deleted-entry-id}.
 */
final class StreamTrim {
    static final Bytes MAXLEN = Bytes.of("MAXLEN");

    private static final Bytes XTRIM = Bytes.of("XTRIM");

    private final Call call;
    private final Key key;
    private final StreamValue stream;
    private final long lengthBefore;
    private @Nullable EntryRemovals removals;
    private long fromFront;

    StreamTrim(Call call, Key key, StreamValue stream) {
        this.call = call;
        this.key = key;
        this.stream = stream;
        lengthBefore = stream.length();
    }

    long removed() {
        return lengthBefore - stream.length();
    }

    /** Returns the MAXLEN that removes the same entries from the front, or null if none went. */
    @Nullable Bytes loggedMaxLength() {
        return fromFront == 0 ? null : StreamCommandSupport.number(lengthBefore - fromFront);
    }

    void dropFirst(long count) {
        stream.trim(count);
        fromFront += count;
    }

    /**
     * Trims under DELREF or ACKED, a page at a time. As Redis does, it stops before a page that
     * could take it past the limit, and after the first page that it could not have removed whole.
     * It also stops when there is no memory to log another page.
     */
    void dropByPolicy(
            GroupReferencePolicy policy, long keep, @Nullable StreamId below, long limit) {
        EntryRemovals pageRemovals = new EntryRemovals(call, key, stream, policy);
        removals = pageRemovals;
        StreamId maxDeleted = stream.maxDeletedId();
        StreamId last = lastRemovable(policy, pageRemovals.groups(), below);
        StreamId from = StreamId.MIN;
        boolean isAtFront = true;
        while (from != null && last != null && stream.length() > keep) {
            StreamCursor entries = stream.range(from, last, false);
            if (!entries.next() || entries.entriesInPage() > limit - removed()) {
                break;
            }
            int inPage = entries.entriesInPage();
            long excess = stream.length() - keep;
            List<StreamId> page =
                    ids(
                            entries,
                            policy == GroupReferencePolicy.ACKED
                                    ? inPage
                                    : Math.min(inPage, excess));
            List<StreamId> chosen =
                    policy == GroupReferencePolicy.ACKED
                            ? notPending(page, pageRemovals.groups())
                            : page;
            chosen = chosen.subList(0, (int) Math.min(chosen.size(), excess));
            int leading = 0;
            while (isAtFront
                    && leading < chosen.size()
                    && chosen.get(leading).equals(page.get(leading))) {
                leading++;
            }
            if (!reserveLog(
                    policy == GroupReferencePolicy.ACKED
                            ? chosen.size() - leading
                            : pendingAmong(chosen.size(), pageRemovals.groups()))) {
                break;
            } else if (policy == GroupReferencePolicy.DELREF) {
                chosen.forEach(pageRemovals::acknowledgeEverywhere);
            }
            dropFirst(leading);
            chosen.subList(leading, chosen.size()).forEach(pageRemovals::delete);
            isAtFront &= leading == page.size();
            from = excess < inPage ? null : page.getLast().next();
        }
        if (!stream.maxDeletedId().equals(maxDeleted)) {
            stream.setCounters(stream.lastId(), stream.entriesAdded(), maxDeleted);
        }
    }

    /** Logs the whole trim. */
    void log() {
        Bytes maxLength = loggedMaxLength();
        if (maxLength != null) {
            call.effects().logAs(XTRIM, key, MAXLEN, maxLength);
        }
        logAfterFront();
    }

    /** Logs all but the {@link #loggedMaxLength}, which the caller has logged. */
    void logAfterFront() {
        if (removals != null) {
            removals.log();
        }
        if (removed() > fromFront) {
            StreamEntryCommands.logCounters(call, key, stream);
        }
    }

    private boolean reserveLog(long ids) {
        return ids == 0
                || !call.effects().areWanted()
                || call.memory().tryRequireForLog(ConsumerActivity.LOGGED_ID_BYTES * ids);
    }

    /** Returns the most pending entries that the groups can have for so many entries. */
    private static long pendingAmong(int entries, List<ConsumerGroup> groups) {
        long most = 0;
        for (ConsumerGroup group : groups) {
            most += Math.min(entries, group.pendingCount());
        }
        return most;
    }

    /** Returns the highest ID that the trim may remove, or null if it may remove none. */
    private static @Nullable StreamId lastRemovable(
            GroupReferencePolicy policy, List<ConsumerGroup> groups, @Nullable StreamId below) {
        StreamId last = below == null ? StreamId.MAX : below.previous();
        if (last != null && policy == GroupReferencePolicy.ACKED) {
            for (ConsumerGroup group : groups) {
                last = group.lastDelivered().isBefore(last) ? group.lastDelivered() : last;
            }
        }
        return last;
    }

    /** Returns the IDs of the entry that a cursor stands on and of those after it. */
    private static List<StreamId> ids(StreamCursor entries, long most) {
        List<StreamId> ids = new ArrayList<>((int) most);
        do {
            ids.add(entries.id());
        } while (ids.size() < most && entries.next());
        return ids;
    }

    /** Returns those of some ascending IDs that are pending in no group. */
    private static List<StreamId> notPending(List<StreamId> ids, List<ConsumerGroup> groups) {
        BitSet pending = new BitSet(ids.size());
        for (ConsumerGroup group : groups) {
            int at = 0;
            for (Iterator<PendingEntry> entries = group.pending(ids.getFirst(), ids.getLast());
                    entries.hasNext(); ) {
                StreamId id = entries.next().id();
                while (ids.get(at).isBefore(id)) {
                    at++;
                }
                if (ids.get(at).equals(id)) {
                    pending.set(at);
                }
            }
        }
        List<StreamId> rest = new ArrayList<>(ids.size() - pending.cardinality());
        for (int at = pending.nextClearBit(0); at < ids.size(); at = pending.nextClearBit(at + 1)) {
            rest.add(ids.get(at));
        }
        return rest;
    }
}
