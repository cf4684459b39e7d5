package dev.olivine.server.daemon;

import dev.olivine.persistence.disk.DataException;
import dev.olivine.server.config.DaemonSettings.OomAdjustment;
import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.value.OomScores;

import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Keeps the process's score for Linux's OOM killer at what the settings and the role ask for. */
final class OomScore {
    static final Path OWN_FILE = Path.of("/proc/self/oom_score_adj");

    private static final Logger LOG = LoggerFactory.getLogger(OomScore.class);
    private static final int MAX_SCORE = 1000;

    private record WantedScore(boolean isRelative, int score) {}

    /** The score that the process had before this class changed it. */
    private static final WantedScore ORIGINAL = new WantedScore(true, 0);

    private final Settings settings;
    private final Path file;
    private WantedScore lastTried = ORIGINAL;
    private @Nullable Integer originalScore;

    OomScore(Settings settings, Path file) {
        this.settings = settings;
        this.file = file;
    }

    /** Writes the score if another is wanted than at the last call. A failure is logged once. */
    void update() {
        WantedScore wanted = wanted();
        // The first call of a record's equals links method handles, which would slow the start.
        if (wanted.isRelative == lastTried.isRelative && wanted.score == lastTried.score) {
            return;
        }
        lastTried = wanted;
        try {
            if (originalScore == null) {
                originalScore = Integer.valueOf(Files.readString(file).strip());
            }
            int score = wanted.score + (wanted.isRelative ? originalScore : 0);
            Files.writeString(file, Math.clamp(score, -MAX_SCORE, MAX_SCORE) + "\n");
        } catch (IOException e) {
            LOG.warn("Cannot honour oom-score-adj: {}", DataException.describe(e));
        }
    }

    private WantedScore wanted() {
        OomAdjustment adjustment = settings.get(SettingCatalog.DAEMON.oomAdjustment);
        if (adjustment == OomAdjustment.NO) {
            return ORIGINAL;
        }
        OomScores scores = settings.get(SettingCatalog.DAEMON.oomScores);
        boolean isReplica = settings.get(SettingCatalog.REPLICA.primary).isPresent();
        return new WantedScore(
                adjustment != OomAdjustment.ABSOLUTE,
                isReplica ? scores.replica() : scores.primary());
    }
}
