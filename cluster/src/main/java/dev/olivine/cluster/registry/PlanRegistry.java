package dev.olivine.cluster.registry;

import dev.olivine.cluster.bus.CallRefusedException;
import dev.olivine.cluster.plan.ClusterPlan;
import dev.olivine.cluster.plan.PlanText;
import dev.olivine.cluster.raft.RaftReplica;
import dev.olivine.cluster.raft.ReplicatedStateMachine;
import dev.olivine.persistence.disk.AtomicFile;
import dev.olivine.persistence.disk.Disk;

import org.apache.ratis.protocol.Message;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.jspecify.annotations.Nullable;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * The registry's state: the latest plan. An entry is a whole plan, which counts if it is the next.
 */
public final class PlanRegistry extends ReplicatedStateMachine {
    private static final Message ACCEPTED = Message.valueOf("accepted");
    private static final long MAX_LOG_BYTES = 16 << 20;

    private final Consumer<ClusterPlan> adopter;

    /**
     * The latest plan, or null for version 1, which is in no log. The lock {@code applying} guards
     * it.
     */
    private @Nullable ClusterPlan plan;

    public PlanRegistry(Disk disk, Consumer<Throwable> abort, Consumer<ClusterPlan> adopter) {
        super(disk, abort);
        this.adopter = adopter;
    }

    /** Writes a snapshot if the log has grown enough. */
    public void compactIfDue() throws IOException {
        applying.lock();
        try {
            ClusterPlan current = plan;
            if (current != null && logBytes() > MAX_LOG_BYTES) {
                AtomicFile.write(disk, draftFile(), out -> out.write(PlanText.write(current)));
                publish(getLastAppliedTermIndex());
            }
        } finally {
            applying.unlock();
        }
    }

    /** Returns whether the plan was committed as the next. If it throws, that is unknown. */
    boolean propose(ClusterPlan next, Duration timeout) throws IOException {
        byte[] text = PlanText.write(next);
        if (text.length > RaftReplica.MAX_ENTRY_BYTES) {
            throw new CallRefusedException(
                    "the function libraries of a cluster cannot be larger than 2.9 MB together");
        }
        try {
            return !replica()
                    .submit(ByteString.copyFrom(text))
                    .orTimeout(timeout.toMillis(), TimeUnit.MILLISECONDS)
                    .join()
                    .getContent()
                    .isEmpty();
        } catch (CompletionException e) {
            throw new IOException("the registry has not committed it", e);
        }
    }

    @Override
    protected void restore(@Nullable Path snapshot, TermIndex at) throws IOException {
        if (snapshot != null) {
            try (InputStream in = disk.read(snapshot, 0)) {
                accept(PlanText.read(in.readAllBytes()));
            }
        }
    }

    @Override
    protected Message apply(TermIndex at, @Nullable ByteString data) throws IOException {
        ClusterPlan next = data == null ? null : PlanText.read(data.toByteArray());
        if (next == null || next.version() != (plan == null ? 1 : plan.version()) + 1) {
            return Message.EMPTY;
        }
        accept(next);
        return ACCEPTED;
    }

    private void accept(ClusterPlan next) {
        plan = next;
        adopter.accept(next);
    }
}
