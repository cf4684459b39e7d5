package dev.olivine.cluster.serve;

import dev.olivine.cluster.group.CommitPositions;
import dev.olivine.cluster.group.LeaderTerm;
import dev.olivine.cluster.group.SlotGroup;
import dev.olivine.cluster.group.SlotGroups;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.Slots;
import dev.olivine.protocol.Request;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.CommandFlag;
import dev.olivine.server.dispatch.api.CommandTrait;
import dev.olivine.server.dispatch.api.RequestRoute;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.session.ClientFlag;
import dev.olivine.server.session.ClientSession;
import dev.olivine.server.session.Transaction;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Database;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Routes one client's requests to the group that holds their slot.
 *
 * <p>{@link #direct} runs before any lock is taken: it finds the slot, waits out an election, and
 * throws MOVED or CROSSSLOT. The leader can change before the shards are locked, so {@link #begin}
 * checks again under the locks. Every unit on a leader, even a read, then depends on the group's
 * open batch. Its reply is therefore sent only if a majority still followed this node after the
 * request arrived.
 *
 * <p>Only the client's own thread uses a router.
 */
public final class SlotRouter implements RequestRoute {
    private static final String CROSS_SLOT =
            "CROSSSLOT Keys in request don't hash to the same slot";
    private static final String NOT_LOCAL = "Attempted to access a non local key in a cluster node";
    private static final String READ_ONLY = "READONLY You can't write against a read only replica.";

    private final SlotGroups groups;
    private final Redirects redirects;
    private final ClientSession session;
    private final UnitOfWork work;
    private final ServedGroups served;

    // These three describe the latest request.
    private int slot = Slots.NONE;
    private int group;
    private boolean mayReadFollower;

    /** The position that the unit's reads of groups other than its slot's depend on. */
    private long otherGroupsPosition;

    private boolean scriptKeepsToSlot;
    private int scriptSlot = Slots.NONE;

    // These three describe the open transaction and the watched keys.
    private int queuedSlot = Slots.NONE;
    private boolean queuedOnlyReads;
    private int watchedSlot = Slots.NONE;

    public SlotRouter(
            SlotGroups groups, Redirects redirects, ClientSession session, UnitOfWork work) {
        this.groups = groups;
        this.redirects = redirects;
        this.session = session;
        this.work = work;
        this.served = new ServedGroups(groups);
        session.hideDatabase();
    }

    @Override
    public boolean isClustered() {
        return true;
    }

    @Override
    public int slot() {
        return slot;
    }

    @Override
    public boolean keepsSlot(int wanted) {
        ClusterPlan plan = redirects.knownPlan();
        return plan != null && groups.get(plan.groupOf(wanted)) != null;
    }

    @Override
    public void direct(Command command, Request request) {
        slot = Slots.NONE;
        Transaction transaction = session.multi().transaction();
        if (transaction == null) {
            queuedSlot = Slots.NONE;
            queuedOnlyReads = true;
        } else if (command.is(CommandTrait.RUNS_TRANSACTION)) {
            if (!transaction.hasFailed()) {
                bind(slotOfTransaction(), queuedOnlyReads && watchedSlot == Slots.NONE);
            }
            return;
        }
        int named = RequestSlots.of(command, request);
        Set<CommandFlag> flags = command.flags();
        boolean reads = flags.contains(CommandFlag.READONLY);
        if (!command.hasKeys()) {
            directKeyless(command, named);
        } else {
            bind(named, reads);
            if (slot != Slots.NONE && !reads) {
                admitWrite(
                        groups.get(group),
                        flags.contains(CommandFlag.DENYOOM) || command.needs().runsScript());
            }
        }
        if (slot == Slots.NONE && !reads && command.needs().runsScript()) {
            groups.all().forEach(any -> admitWrite(any, true)); // The script may pick any.
        }
        if (transaction != null) {
            queuedSlot = RequestSlots.merge(queuedSlot, slot);
            queuedOnlyReads &=
                    reads || !(command.needs().runsScript() || flags.contains(CommandFlag.WRITE));
            slot = Slots.NONE; // It is only queued.
        } else if (slot != Slots.NONE && command.is(CommandTrait.WATCHES_KEYS)) {
            watchedSlot =
                    session.multi().watch().size() == 0 || isInGroup(watchedSlot)
                            ? slot
                            : RequestSlots.SEVERAL;
        }
    }

    @Override
    public @Nullable String begin(
            Command command, Request request, long shardSet, @Nullable Transaction transaction) {
        otherGroupsPosition = 0;
        while (true) {
            String refusal = work.begin(shardSet);
            if (slot == Slots.NONE || dependOnLeaderTerm()) {
                return refusal;
            } else if (readsFromFollower()) {
                return READ_ONLY;
            }
            work.end();
            awaitGroup();
        }
    }

    @Override
    public long finish(long position) {
        long all = groups.positions().join(otherGroupsPosition, position);
        otherGroupsPosition = 0;
        return all == 0 ? 0 : CommitPositions.withSlot(all, slot);
    }

    @Override
    public void beginScript(boolean oneSlot) {
        scriptKeepsToSlot = oneSlot;
        scriptSlot = slot;
    }

    @Override
    public void admitInScript(Command command, Request request) {
        int named = command.hasKeys() ? RequestSlots.of(command, request) : Slots.NONE;
        if (named == Slots.NONE) {
            return;
        } else if (named == RequestSlots.SEVERAL) {
            throw CommandException.error(NOT_LOCAL);
        } else if (slot == Slots.NONE) {
            // The script has declared no key. It holds every shard, so its first can decide.
            ClusterPlan plan = redirects.knownPlan();
            if (plan == null || groups.serving(plan.groupOf(named)) == null) {
                throw CommandException.error(NOT_LOCAL);
            }
            slot = named;
            group = plan.groupOf(named);
            var _ = dependOnLeaderTerm();
        } else if (!isInGroup(named)) {
            throw CommandException.error(NOT_LOCAL);
        }
        scriptSlot = scriptSlot == Slots.NONE ? named : scriptSlot;
        if (scriptKeepsToSlot && named != scriptSlot) {
            throw CommandException.error(
                    "Script attempted to access keys that do not hash to the same slot");
        }
        session.select(group);
    }

    @Override
    public void admitPattern(String option, Bytes pattern, Bytes source) {
        if (Slots.ofPattern(pattern) != Slots.of(source)) {
            throw CommandException.error(
                    option
                            + " option of SORT denied in Cluster mode when keys formed by the"
                            + " pattern may be in different slots.");
        }
    }

    @Override
    public List<Database> databases() {
        redirects.requireLeaders(); // Or a FLUSHALL on every node could pass a group over.
        served.requireStillLed();
        List<Database> led = new ArrayList<>();
        for (SlotGroup slotGroup : groups.all()) {
            LeaderTerm leaderTerm = slotGroup.serving();
            if (leaderTerm != null) {
                otherGroupsPosition =
                        groups.positions().join(otherGroupsPosition, leaderTerm.barrier());
                served.add(slotGroup.number());
                led.add(work.keyspace().database(slotGroup.number()));
            }
        }
        return led;
    }

    /**
     * Routes a command without keys. {@code channelSlot} is the slot of any shard channels that it
     * names.
     */
    private void directKeyless(Command command, int channelSlot) {
        if (channelSlot == RequestSlots.SEVERAL) {
            throw CommandException.redirection(CROSS_SLOT);
        } else if (channelSlot != Slots.NONE) {
            // A subscriber may always leave, even if the group has left first.
            if (groups.get(redirects.plan().groupOf(channelSlot)) == null
                    && !command.is(CommandTrait.UNSUBSCRIBES)) {
                throw CommandException.redirection(redirects.notDone(channelSlot));
            }
        } else if (command.scope() == Command.Scope.EVERY_SHARD
                && !command.categories().contains(AclCategory.SCRIPTING)
                && (command.flags().contains(CommandFlag.READONLY)
                        || command.flags().contains(CommandFlag.WRITE))) {
            redirects.awaitLeaders();
        }
    }

    private void bind(int named, boolean onlyReads) {
        if (named == RequestSlots.SEVERAL) {
            throw CommandException.redirection(CROSS_SLOT);
        } else if (named != Slots.NONE) {
            group = redirects.plan().groupOf(named);
            slot = named;
            mayReadFollower = onlyReads;
            if (groups.serving(group) == null && !readsFromFollower()) {
                awaitGroup();
            }
            session.select(group);
        }
    }

    private static void admitWrite(@Nullable SlotGroup slotGroup, boolean grows) {
        LeaderTerm leaderTerm = slotGroup == null ? null : slotGroup.serving();
        if (slotGroup != null && leaderTerm != null) {
            leaderTerm.awaitRoom();
            if (grows && slotGroup.hasPeerLowOnMemory()) {
                throw new CommandException(
                        "OOM another node that keeps this slot has no memory left");
            }
        }
    }

    /**
     * Returns the slot that EXEC runs in. Watched keys must be in its group, because another
     * group's leader may have changed unnoticed.
     */
    private int slotOfTransaction() {
        if (session.multi().watch().size() == 0) {
            watchedSlot = Slots.NONE;
        }
        if (queuedSlot < 0 || watchedSlot < 0) {
            return RequestSlots.merge(queuedSlot, watchedSlot);
        }
        ClusterPlan plan = redirects.plan();
        return plan.groupOf(queuedSlot) == plan.groupOf(watchedSlot)
                ? queuedSlot
                : RequestSlots.SEVERAL;
    }

    private boolean dependOnLeaderTerm() {
        LeaderTerm leaderTerm = groups.serving(group);
        if (leaderTerm != null) {
            served.add(group);
            work.keyspace().dependOn(CommitPositions.withSlot(leaderTerm.barrier(), slot));
        }
        return leaderTerm != null;
    }

    private boolean readsFromFollower() {
        SlotGroup slotGroup = groups.get(group);
        return mayReadFollower
                && session.flags().contains(ClientFlag.READONLY)
                && slotGroup != null
                && slotGroup.isReadable()
                && !redirects.isInOutage(group);
    }

    private void awaitGroup() {
        String error = redirects.awaitLeader(slot);
        if (error != null) {
            served.remove(group);
            throw CommandException.redirection(error);
        }
    }

    private boolean isInGroup(int other) {
        return other >= 0 && redirects.plan().groupOf(other) == group;
    }
}
