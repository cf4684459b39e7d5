package dev.olivine.persistence.loading;

import dev.olivine.persistence.aof.FileLoadTarget;
import dev.olivine.persistence.aof.LogScan;
import dev.olivine.persistence.disk.DataException;
import dev.olivine.persistence.loading.DirectoryInventory.DumpOrigin;
import dev.olivine.storage.keyspace.Snapshot;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Decides which of a directory's logs and dumps a start loads, and loads it. No file is changed.
 *
 * <p>The dump that a log came from or wrote does not compete with that log. Any other candidates
 * are each loaded, and compared. If they hold the same data, or only one holds any, that is the
 * data. Otherwise no time or setting can say for sure which is wanted, so the start is refused.
 *
 * <p>One choice can be made in advance. Redis leaves its log behind when that is switched off, so
 * {@code appendonly no} chooses a dump over another server's log, as it does in Redis.
 */
public final class StartRule {
    private static final Logger LOG = LoggerFactory.getLogger(StartRule.class);

    /**
     * The source that was loaded, and those that were passed over.
     *
     * @param loaded null if the directory holds nothing
     * @param superseded what holds other data than was loaded, and must be kept out of harm's way
     */
    public record Choice(@Nullable DataSource loaded, List<DataSource> superseded) {}

    /**
     * The result of loading one candidate.
     *
     * @param data null if it cannot be loaded
     */
    private record Trial(DataSource source, @Nullable DataSummary data, String description) {
        boolean mayHoldData() {
            return data == null || !data.isEmpty();
        }

        boolean agreesWith(Trial other) {
            return data != null && data.equals(other.data);
        }
    }

    private final DirectoryInventory found;
    private final StartOptions options;
    private final TrialKeyspace keyspace;
    private final Supplier<FileLoadTarget> loaders;
    private final SetAsideFiles setAside;

    public StartRule(
            DirectoryInventory found,
            StartOptions options,
            TrialKeyspace keyspace,
            Supplier<FileLoadTarget> loaders,
            SetAsideFiles setAside) {
        this.found = found;
        this.options = options;
        this.keyspace = keyspace;
        this.loaders = loaders;
        this.setAside = setAside;
    }

    /** Loads the data into the keyspace, or throws why that cannot be done. */
    public Choice load(long nowMillis) throws IOException {
        List<DataSource> candidates = new ArrayList<>(found.sources());
        if (found.dumpOrigin() != DumpOrigin.UNKNOWN) {
            candidates.remove(found.dump());
        }
        if (candidates.isEmpty()) {
            return new Choice(null, List.of());
        } else if (candidates.size() == 1) {
            if (found.dumpOrigin() == DumpOrigin.KNOWN) {
                LOG.info(
                        "Loading the log, which came from or wrote the dump. To start on the dump"
                                + " instead, stop the server and move {} away",
                        candidates.getFirst().path());
            }
            load(candidates.getFirst());
            return choose(candidates.getFirst(), candidates);
        }
        LOG.info("Comparing {}", candidates.stream().map(DataSource::path).toList());
        List<Trial> trials = new ArrayList<>();
        for (DataSource candidate : candidates.reversed()) { // The likeliest is left in memory.
            Trial trial = tryOut(candidate, nowMillis);
            if (isChosenInAdvance(candidate) && trial.data() != null && trial.mayHoldData()) {
                return choose(candidate, List.of(candidate));
            }
            trials.addFirst(trial);
        }
        Trial best =
                trials.stream().filter(Trial::mayHoldData).findFirst().orElse(trials.getFirst());
        if (best.data() == null
                || trials.stream()
                        .anyMatch(other -> other.mayHoldData() && !other.agreesWith(best))) {
            throw refusal(trials);
        } else if (!best.equals(trials.getFirst())) {
            load(best.source());
        }
        return choose(
                best.source(),
                trials.stream().filter(best::agreesWith).map(Trial::source).toList());
    }

    private boolean isChosenInAdvance(DataSource source) {
        LogScan log = found.log();
        return source.equals(found.dump())
                && options.log() == LogSetting.OFF
                && log != null
                && !log.isOurs();
    }

    /** Returns the choice of a source, given all the sources that hold the same data. */
    private Choice choose(DataSource loaded, List<DataSource> agreeing) {
        return new Choice(
                loaded, alternativesTo(loaded).filter(other -> !agreeing.contains(other)).toList());
    }

    /** Returns all but the source itself, and for the log's directory, its own dump. */
    private Stream<DataSource> alternativesTo(DataSource source) {
        boolean ownsDump =
                source.equals(found.logDirectory()) && found.dumpOrigin() == DumpOrigin.KNOWN;
        return found.sources().stream()
                .filter(
                        other ->
                                !other.equals(source) && !(ownsDump && other.equals(found.dump())));
    }

    private void load(DataSource source) throws IOException {
        keyspace.startOver();
        source.load(loaders.get(), options.allowTornTail());
    }

    private Trial tryOut(DataSource source, long nowMillis) throws IOException {
        try {
            load(source);
        } catch (DataException e) {
            return new Trial(source, null, "it does not load. " + e.getMessage());
        }
        try (Snapshot snapshot = keyspace.takeSnapshot()) {
            DataSummary data = DataSummary.of(snapshot, nowMillis);
            return new Trial(source, data, data + " in " + source.describe());
        }
    }

    private DataException refusal(List<Trial> trials) throws IOException {
        StringBuilder text =
                new StringBuilder(
                        "%s holds more than one data set, and only you can say which is wanted. Nothing was changed."
                                .formatted(trials.getFirst().source().path().getParent()));
        for (Trial trial : trials) {
            text.append(
                    "\n  %s: %s"
                            .formatted(trial.source().path().getFileName(), trial.description()));
        }
        for (Trial trial : trials) {
            List<String> moves = new ArrayList<>();
            for (DataSource other : alternativesTo(trial.source()).toList()) {
                moves.add(
                        "mv %s %s"
                                .formatted(
                                        shellWord(other.path()),
                                        shellWord(
                                                setAside.nameFor(
                                                        other.path(), SetAsideFiles.SUPERSEDED))));
            }
            text.append(
                    "\nTo start on %s, first run:\n  %s"
                            .formatted(
                                    trial.source().path().getFileName(),
                                    String.join(" && ", moves)));
        }
        return new DataException(text.toString());
    }

    private static String shellWord(Path path) {
        String text = path.toAbsolutePath().toString();
        return text.matches("[\\w/.+-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }
}
