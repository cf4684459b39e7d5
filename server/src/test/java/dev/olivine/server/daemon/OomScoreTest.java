package dev.olivine.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.server.config.SettingCatalog;
import dev.olivine.server.config.Settings;
import dev.olivine.server.config.file.CommandLine;
import dev.olivine.server.config.value.Endpoint;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

class OomScoreTest {
    @Test
    void theScoreFollowsTheSettingsAndTheRole(@TempDir Path dir) throws Exception {
        Path file = Files.writeString(dir.resolve("oom_score_adj"), "100\n");
        Settings settings =
                CommandLine.parse(List.of("--oom-score-adj yes", "--oom-score-adj-values 5 950 0"));
        OomScore score = new OomScore(settings, file);
        score.update();
        assertThat(file).hasContent("105");

        settings.put(SettingCatalog.REPLICA.primary, Optional.of(new Endpoint("127.0.0.1", 1)));
        score.update();
        assertThat(file).hasContent("1000");

        settings.adopt(settings.with(List.of(Map.entry("oom-score-adj", "absolute"))));
        score.update();
        assertThat(file).hasContent("950");

        settings.adopt(settings.with(List.of(Map.entry("oom-score-adj", "no"))));
        score.update();
        assertThat(file).hasContent("100");
    }
}
