package dev.olivine.cluster.serve;

import dev.olivine.cluster.group.CommitPositions;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.persistence.log.EffectLog;
import dev.olivine.persistence.log.Effects;

import org.jspecify.annotations.Nullable;

/** The logs of the groups that this node leads, as the engine sees them. */
public final class ClusterLog implements EffectLog {
    /** No client takes this code to mean that it may send the request again. */
    static final String UNCERTAIN =
            "UNCERTAIN The leader lost its majority. The write may or may not have taken effect";

    private final SlotGroups groups;
    private final CommitPositions positions;
    private final Redirects redirects;

    public ClusterLog(SlotGroups groups, Redirects redirects) {
        this.groups = groups;
        this.positions = groups.positions();
        this.redirects = redirects;
    }

    /** Does nothing. The {@link SlotRouter} waits instead, because it knows the group. */
    @Override
    public void awaitRoom() {}

    /** Never refuses a write: a node whose disk fails stops, and the others go on. */
    @Override
    public @Nullable String refusal() {
        return null;
    }

    @Override
    public boolean wantsEffects() {
        return true;
    }

    @Override
    public long append(Effects effects) {
        return groups.append(effects);
    }

    @Override
    public boolean isKept(long position) {
        return positions.isCommitted(position);
    }

    @Override
    public void await(long position) {
        var _ = groups.await(position);
    }

    @Override
    public String describeLoss(long position) {
        boolean certain =
                !CommitPositions.wrote(position)
                        || groups.await(position) == CommitPositions.CommitOutcome.LOST;
        return certain ? redirects.notDone(CommitPositions.slotOf(position)) : UNCERTAIN;
    }
}
