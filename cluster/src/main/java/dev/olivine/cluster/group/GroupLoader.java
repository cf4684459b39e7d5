package dev.olivine.cluster.group;

import dev.olivine.server.ClusterNode;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Loads the groups that found no room in the heap.
 *
 * <p>Each group's snapshot and log show it at other times than the others' do, so after a start or
 * an absence they can need more together than they ever did while they ran. Usually there is room
 * once the others have caught up. Otherwise each is loaded alone and compacted, after which they
 * need only what they hold now. It runs on the {@link Compactor}'s thread.
 */
public final class GroupLoader {
    private static final Logger LOG = LoggerFactory.getLogger(GroupLoader.class);

    /** Writes go on meanwhile, so one round that fails does not show that the heap is too small. */
    private static final int MAX_ROUNDS = 3;

    private final SlotGroups groups;
    private final IntPredicate hasLeader;
    private final ClusterNode.Host host;
    private int failedRounds;

    public GroupLoader(SlotGroups groups, IntPredicate hasLeader, ClusterNode.Host host) {
        this.groups = groups;
        this.hasLeader = hasLeader;
        this.host = host;
    }

    void loadThoseDue() {
        try {
            // Without a leader, a group cannot be served, nor tell which entries are committed.
            List<SlotGroup> led =
                    groups.all().stream()
                            .filter(
                                    group ->
                                            group.replica().leads()
                                                    || hasLeader.test(group.number()))
                            .toList();
            if (failedRounds < MAX_ROUNDS
                    && !led.stream().allMatch(SlotGroup::isLoaded)
                    && led.stream().allMatch(GroupLoader::hasCaughtUp)) {
                load(led);
            }
            // SAVE too may have loaded a group that was elected without its data.
            led.stream()
                    .filter(group -> group.replica().leads() && !group.leads())
                    .forEach(SlotGroup::leadIfElected);
        } catch (IOException e) {
            failedRounds = MAX_ROUNDS;
            host.quit().accept(e);
        } catch (RuntimeException | Error e) {
            host.engine().abort().accept(e);
        }
    }

    private static boolean hasCaughtUp(SlotGroup group) {
        return group.replica().leads() || group.replica().keepsUp();
    }

    private void load(List<SlotGroup> led) throws IOException {
        if (reloadAll(led) || (compactEachAlone(led) && reloadAll(led))) {
            failedRounds = 0;
        } else if (++failedRounds == MAX_ROUNDS) {
            throw new HeapFullException(host.heap().loadBytes());
        }
    }

    private static boolean reloadAll(List<SlotGroup> led) throws IOException {
        for (SlotGroup group : led) {
            if (!group.reload()) {
                return false;
            }
        }
        return true;
    }

    private boolean compactEachAlone(List<SlotGroup> led) throws IOException {
        LOG.info("Compacting the groups one at a time, since their histories do not fit together");
        groups.all().forEach(SlotGroup::unload);
        for (SlotGroup group : led) {
            if (!group.reload()) {
                return false;
            }
            var _ = group.compact();
            group.unload();
        }
        return true;
    }
}
