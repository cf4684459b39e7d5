package dev.olivine.cluster.group;

import dev.olivine.persistence.log.Effects;
import dev.olivine.server.config.ClusterSettings;

import org.jspecify.annotations.Nullable;

import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The groups that this node keeps, by number. */
public final class SlotGroups {
    private final CommitPositions positions = new CommitPositions();
    private final AtomicReferenceArray<@Nullable SlotGroup> byNumber =
            new AtomicReferenceArray<>(ClusterSettings.MAX_GROUPS);
    private volatile List<SlotGroup> all = List.of();

    public CommitPositions positions() {
        return positions;
    }

    public @Nullable SlotGroup get(int number) {
        return byNumber.get(number);
    }

    /** Returns the groups in the order of their numbers. */
    public List<SlotGroup> all() {
        return all;
    }

    /** Adds a group, or removes it if {@code group} is null. */
    public synchronized void put(int number, @Nullable SlotGroup group) {
        byNumber.set(number, group);
        all =
                IntStream.range(0, byNumber.length())
                        .boxed()
                        .flatMap(each -> Stream.ofNullable(get(each)))
                        .toList();
    }

    /** Returns this node's term in a group if it accepts units of work now, and otherwise null. */
    public @Nullable LeaderTerm serving(int number) {
        SlotGroup group = get(number);
        return group == null ? null : group.serving();
    }

    /** Adds a unit's effects to their groups' batches, with its shards locked. */
    public long append(Effects effects) {
        if (effects.size() == 1) {
            return append(effects.get(0).database(), effects);
        }
        // Only a command on the whole database has effects in several groups.
        BitSet touched = new BitSet();
        for (int i = 0; i < effects.size(); i++) {
            touched.set(effects.get(i).database());
        }
        long position = 0;
        for (int number = touched.nextSetBit(0);
                number >= 0;
                number = touched.nextSetBit(number + 1)) {
            position = positions.join(position, append(number, effects));
        }
        return position;
    }

    /** Waits until a position has settled. No shard may be locked. */
    public CommitPositions.CommitOutcome await(long position) {
        CompletableFuture<CommitPositions.CommitOutcome> outcome = positions.outcomeOf(position);
        if (!outcome.isDone()) {
            sendAll();
        }
        return outcome.join();
    }

    /**
     * Sends every batch that something depends on, because one pipeline may wait for several
     * groups.
     */
    public void sendAll() {
        for (SlotGroup group : all) {
            LeaderTerm leaderTerm = group.serving();
            if (leaderTerm != null) {
                leaderTerm.send();
            }
        }
    }

    private long append(int number, Effects effects) {
        return Objects.requireNonNull(
                        serving(number), "a unit changed a group that it does not lead")
                .append(effects);
    }
}
