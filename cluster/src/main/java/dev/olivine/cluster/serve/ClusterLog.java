package dev.olivine.cluster.serve;

import dev.olivine.cluster.group.Groups;
import dev.olivine.cluster.group.Positions;
import dev.olivine.persistence.log.Effects;
import dev.olivine.persistence.log.Log;

import org.jspecify.annotations.Nullable;

/** The logs of the groups that this node leads, as the engine sees them. */
public final class ClusterLog implements Log {
    /** No client takes this code to mean that it may send the request again. */
    static final String UNCERTAIN =
            "UNCERTAIN The leader lost its majority. The write may or may not have taken effect";

    private final Groups groups;
    private final Positions positions;
    private final Redirects redirects;

    public ClusterLog(Groups groups, Redirects redirects) {
        this.groups = groups;
        this.positions = groups.positions();
        this.redirects = redirects;
    }

    /** A {@link Router} waits instead, because it knows the group. */
    @Override
    public void awaitRoom() {}

    /** A node whose disk fails stops, and the others go on. */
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
        return positions.isKept(position);
    }

    @Override
    public void await(long position) {
        var _ = groups.await(position);
    }

    @Override
    public String describeLoss(long position) {
        boolean certain =
                !Positions.wrote(position) || groups.await(position) == Positions.Fate.LOST;
        return certain ? redirects.notDone(Positions.slotOf(position)) : UNCERTAIN;
    }
}
