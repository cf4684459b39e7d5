package dev.olivine.storage.keyspace;

import static dev.olivine.storage.value.Entry.NO_DEADLINE;

import static org.assertj.core.api.Assertions.assertThat;

import dev.olivine.storage.Bytes;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.util.ArrayList;
import java.util.List;

class UndoLogTest {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void snapshotUnderWayDoesNotShareWhatIsPutBack(boolean flushes) {
        TestKeyspace store = new TestKeyspace(1);
        store.put("k", NO_DEADLINE);
        List<String> saved = new ArrayList<>();
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            store.locked.allowRollBack();
            if (flushes) {
                store.db().clear();
            } else {
                store.db().delete(store.key("k"));
            }
            store.locked.rollBack();
            assertThat(store.db().find(store.key("k")).value()).hasToString("value");

            store.db().put(store.key("k"), Bytes.of("later"), NO_DEADLINE);
            store.locked.unlock();
            for (Snapshot.Page page = snapshot.next(); page != null; page = snapshot.next()) {
                page.entries().forEach(entry -> saved.add(entry.value().toString()));
            }
        }
        assertThat(saved).containsExactly("value");
    }
}
