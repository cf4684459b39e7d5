package dev.olivine.cluster.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.olivine.storage.Bytes;

import org.junit.jupiter.api.Test;

import java.io.IOException;

class PlanTextTest {
    private static final String STORED =
"""
cluster = c
format = 1
founders = a@h:1 b@h:2 c@h:3
group-0 = b c a
groups = 1
libraries = AP8K
lists = digest
members = a@h:1 b@h:2 c@h:3
registry = a b c
retired = d
version = 7
""";

    @Test
    void aPlanOfFormatOneIsReadAndWrittenUnchanged() throws IOException {
        ClusterPlan plan = PlanText.read(STORED.getBytes(UTF_8));
        assertThat(plan.version()).isEqualTo(7);
        assertThat(plan.assignedNodes(0))
                .extracting(ClusterMember::id)
                .containsExactly("b", "c", "a");
        assertThat(plan.libraries()).containsExactly(Bytes.of(new byte[] {0, -1, 10}));
        assertThat(new String(PlanText.write(plan), UTF_8)).isEqualTo(STORED);
    }

    @Test
    void aPlanThatWouldBeMisreadIsRefused() {
        assertRefused("format = 1", "format = 2", "has format 2");
        assertRefused("groups = 1", "groups = 2", "lacks 'group-1'");
        assertRefused("group-0 = b", "group-0 = x", "no member");
        assertRefused("version = 7", "version = seven", "no number");
        assertRefused("AP8K", "A!8K", "library");
    }

    private static void assertRefused(String text, String replacement, String reason) {
        assertThatThrownBy(() -> PlanText.read(STORED.replace(text, replacement).getBytes(UTF_8)))
                .isInstanceOf(IOException.class)
                .hasMessageContaining(reason);
    }
}
