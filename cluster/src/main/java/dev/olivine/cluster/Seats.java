package dev.olivine.cluster;

import dev.olivine.cluster.gossip.Status;
import dev.olivine.cluster.group.Group;
import dev.olivine.cluster.group.Groups;
import dev.olivine.cluster.home.Home;
import dev.olivine.cluster.link.Daemons;
import dev.olivine.cluster.link.Frame;
import dev.olivine.cluster.link.Refusal;
import dev.olivine.cluster.plan.Plan;
import dev.olivine.cluster.raft.Machine;
import dev.olivine.cluster.raft.Seat;
import dev.olivine.cluster.registry.Registry;
import dev.olivine.cluster.store.FileModes;
import dev.olivine.cluster.store.ReplicaDirectory;
import dev.olivine.persistence.disk.DataException;

import org.apache.ratis.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;

/** The seats that a node has. The steward alone takes them and gives them up. */
final class Seats implements Closeable {
    private static final Logger LOG = LoggerFactory.getLogger(Seats.class);

    private final Home home;
    private final Seat.Site site;
    private final Groups groups;
    private final IntFunction<Machine> machines;
    private final SortedMap<Integer, Seat> open = new ConcurrentSkipListMap<>();

    /** Takes what makes the machine for a group's number. */
    Seats(Home home, Seat.Site site, Groups groups, IntFunction<Machine> machines) {
        this.home = home;
        this.site = site;
        this.groups = groups;
        this.machines = machines;
    }

    Collection<Seat> all() {
        return open.values();
    }

    @Nullable Registry registry() {
        Seat seat = open.get(Plan.REGISTRY);
        return seat == null ? null : (Registry) seat.machine();
    }

    /**
     * At the start: opens the seats that the node had, and clears away any that it was giving up.
     */
    void reopen(Plan plan) throws IOException {
        for (int group : plan.seats().keySet()) {
            if (!home.seats().contains(group)) {
                FileUtils.deleteFully(home.directoryOf(group));
            } else if (ReplicaDirectory.findIn(home.disk(), home.directoryOf(group)) == null) {
                throw home.lacks(home.directoryOf(group));
            }
        }
        for (int group : new TreeSet<>(home.seats())) {
            take(plan, group);
        }
    }

    /** Takes the seats that a plan gives this node. */
    void takeAll(Plan plan) throws IOException {
        for (int group : plan.groupsOf(home.self())) {
            if (!open.containsKey(group)) {
                take(plan, group);
            }
        }
    }

    /** Deletes a group that has left this node out for good. */
    void giveUp(Seat seat) throws IOException {
        open.remove(seat.group());
        seat.close();
        if (seat.machine() instanceof Group group) {
            group.drop();
            groups.put(seat.group(), null);
        }
        home.noteSeat(seat.group(), false);
        FileUtils.deleteFully(home.directoryOf(seat.group()));
        LOG.info("Deleted {}, which has moved to other nodes", Plan.nameOf(seat.group()));
    }

    byte[] answer(Frame call) throws IOException {
        Seat seat = open.get(call.group());
        if (seat == null) {
            throw new Refusal("this node has no seat in " + Plan.nameOf(call.group()));
        }
        return seat.answer(call);
    }

    Map<Integer, Status.Holding> holdings() {
        Map<Integer, Status.Holding> holdings = new TreeMap<>();
        for (Seat seat : all()) {
            long term = seat.term();
            boolean leads = seat.leadsIn(term);
            boolean current = seat.keepsUp();
            if (seat.machine() instanceof Group group) {
                leads &= group.leads();
                current &= group.isReadable();
            }
            holdings.put(
                    seat.group(),
                    new Status.Holding(
                            leads
                                    ? Status.Standing.LEADS
                                    : current
                                            ? Status.Standing.FOLLOWS
                                            : Status.Standing.CATCHES_UP,
                            term,
                            seat.appliedIndex(),
                            seat.lastEntry(),
                            leads ? seat.voters().members() : List.of()));
        }
        return holdings;
    }

    /** All at once, because Ratis takes up to a second over each. */
    @Override
    public void close() throws IOException {
        try (ExecutorService threads =
                Executors.newThreadPerTaskExecutor(Daemons.named("closing"))) {
            List<Future<Seat>> closings =
                    all().stream()
                            .map(
                                    seat ->
                                            threads.submit(
                                                    () -> {
                                                        seat.close();
                                                        return seat;
                                                    }))
                            .toList();
            for (Future<Seat> closing : closings) {
                var _ = closing.get();
            }
        } catch (ExecutionException | InterruptedException e) {
            throw new IOException("Cannot close a group: " + e.getMessage(), e);
        }
    }

    /**
     * A seat neither makes nor answers a call until it is on record, so one that is not has told
     * nobody anything.
     */
    private void take(Plan plan, int number) throws IOException {
        Path directory = home.directoryOf(number);
        Machine machine = machines.apply(number);
        try {
            home.disk().createDirectory(directory);
            Seat seat = new Seat(site, plan, number, directory, machine);
            seat.start();
            FileModes.restrict(home.disk(), directory);
            home.disk().syncDirectory(directory);
            home.noteSeat(number, true);
            seat.admit();
            open.put(number, seat);
        } catch (IOException e) {
            throw new DataException("Cannot open " + directory + ": " + DataException.describe(e));
        }
        if (machine instanceof Group group) {
            groups.put(number, group);
        }
    }
}
