package dev.olivine.storage.keyspace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;
import dev.olivine.storage.ModuleType;
import dev.olivine.storage.ModuleTypes;
import dev.olivine.storage.WrongTypeException;
import dev.olivine.storage.value.Entry;
import dev.olivine.storage.value.ModuleValue;

import org.junit.jupiter.api.Test;

import java.util.List;
import java.util.function.Supplier;

class ModuleValueTest {
    /** A mutable text that counts its copies. */
    private static class TextType implements ModuleType<StringBuilder> {
        private final String name;
        int copies;

        TextType(String name) {
            this.name = name;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public long heapBytes(StringBuilder value) {
            return value.length();
        }

        @Override
        public StringBuilder copy(StringBuilder value) {
            copies++;
            return new StringBuilder(value);
        }

        @Override
        public void write(StringBuilder value, ModuleOutput out) {
            out.writeBytes(Bytes.of(value.toString()));
        }

        @Override
        public StringBuilder read(ModuleInput in, int version) {
            return new StringBuilder(in.readBytes().toString());
        }
    }

    private final TextType type = new TextType("some-text");
    private final TestKeyspace store = new TestKeyspace(1);

    @Test
    void aSnapshotKeepsTheOldValueAndIsChargedForIt() {
        String old = "x".repeat(10_000);
        value("k").set(new StringBuilder(old));
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            assertThat(value("k").editCost()).isGreaterThanOrEqualTo(10_000);
            append("k", "a");
            append("k", "b");
            assertThat(value("k").editCost()).isZero();
            assertThat(store.keyspace.retainedBytes()).isGreaterThanOrEqualTo(10_000);
            Entry taken = snapshot.next().entries().getFirst();
            assertThat(new ModuleValue<>(store.db().edits(), store.key("k"), type, taken).get())
                    .hasToString(old);
        }
        assertThat(value("k").get()).hasToString(old + "ab");
        assertThat(type.copies).isOne();
        assertThat(store.keyspace.retainedBytes()).isZero();
    }

    @Test
    void aTypeWhoseCopiesSharePartsIsChargedOnlyForWhatAnEditDiscards() {
        TextType sharing =
                new TextType("partstext") {
                    @Override
                    public long copyBytes(StringBuilder value) {
                        return 16;
                    }

                    @Override
                    public long discardedBytes(StringBuilder value) {
                        return 100_000L - value.length();
                    }
                };
        Supplier<ModuleValue<StringBuilder>> value =
                () -> store.db().changing().module(store.key("k"), sharing);
        value.get().set(new StringBuilder("x".repeat(100_000)));
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            assertThat(snapshot.moduleTypeNames()).containsExactly("partstext");
            assertThat(value.get().editCost()).isLessThan(100);
            value.get().edit(text -> text.delete(0, 5_000));
            assertThat(store.keyspace.retainedBytes()).isBetween(5_000L, 6_000L);
        }
        store.db().delete(store.key("k"));
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            assertThat(snapshot.moduleTypeNames()).isEmpty();
        }
    }

    @Test
    void aSnapshotThatHasEndedCostsNoCopy() {
        value("k").set(new StringBuilder());
        try (Snapshot snapshot = store.locked.whole().snapshot()) {
            assertThat(snapshot.next().entries()).hasSize(1);
        }
        append("k", "a");
        assertThat(type.copies).isZero();
    }

    @Test
    void aCopyAndItsOriginalChangeApart() {
        value("k").set(new StringBuilder("x"));
        store.db().putCopy(store.key("copy"), store.db().find(store.key("k")));
        append("copy", "a");
        append("k", "b");
        assertThat(value("copy").get()).hasToString("xa");
        assertThat(value("k").get()).hasToString("xb");
        assertThat(type.copies).isOne();
    }

    @Test
    void aRollbackUndoesEditsMovesAndCreations() {
        value("edited").set(new StringBuilder("x"));
        value("moved").set(new StringBuilder("y"));
        long bytes = store.locked.memory().usedBytes();

        store.locked.allowRollBack();
        append("edited", "a");
        Database db = store.db();
        db.move(store.key("moved"), db.find(store.key("moved")), db, store.key("target"));
        append("target", "b");
        value("new").set(new StringBuilder());
        store.locked.rollBack();

        assertThat(value("edited").get()).hasToString("x");
        assertThat(value("moved").get()).hasToString("y");
        assertThat(db.size()).isEqualTo(2);
        assertThat(store.locked.memory().usedBytes()).isEqualTo(bytes);
    }

    @Test
    void usedMemoryFollowsEachEdit() {
        long empty = store.locked.memory().usedBytes();
        value("k").set(new StringBuilder());
        long created = store.locked.memory().usedBytes();
        append("k", "x".repeat(1234));
        assertThat(store.locked.memory().usedBytes()).isEqualTo(created + 1234);
        store.db().delete(store.key("k"));
        assertThat(store.locked.memory().usedBytes()).isEqualTo(empty);
    }

    @Test
    void aValueOfAnotherModuleTypeIsOfTheWrongType() {
        value("k").set(new StringBuilder());
        assertThatThrownBy(
                        () ->
                                store.db()
                                        .reading()
                                        .module(store.key("k"), new TextType("othertext")))
                .isInstanceOf(WrongTypeException.class);
    }

    @Test
    void aNameThatCannotBeStoredOrIsTakenIsRefused() {
        assertThatThrownBy(() -> new ModuleTypes(List.of(new TextType("short"))))
                .hasMessageContainingAll("'short'", "nine characters");
        assertThatThrownBy(() -> new ModuleTypes(List.of(type, new TextType("SOME-TEXT"))))
                .hasMessageContaining("Register only one");
    }

    private ModuleValue<StringBuilder> value(String key) {
        return store.db().changing().module(store.key(key), type);
    }

    private void append(String key, String text) {
        value(key).edit(value -> value.append(text));
    }
}
