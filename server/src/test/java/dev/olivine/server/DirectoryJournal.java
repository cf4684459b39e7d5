package dev.olivine.server;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The changes of names that a {@link MemoryDisk} has not yet made durable. A power cut keeps any of
 * them, with one restriction that real file systems share: a change counts only with the earlier
 * changes of the same names.
 *
 * @param <F> what a name refers to
 */
final class DirectoryJournal<F> {
    /** Gives each of some names a file, or with null, none. A rename changes two at once. */
    private record Change<F>(Map<Path, F> names) {
        void applyTo(Map<Path, F> tree) {
            names.forEach((name, file) -> tree.compute(name, (_, _) -> file));
        }
    }

    private final Map<Path, F> durable = new TreeMap<>();
    private final List<Change<F>> pending = new ArrayList<>();

    void putDurably(Path name, F file) {
        pending.removeIf(change -> change.names().containsKey(name));
        durable.put(name, file);
    }

    void set(Path name, F fileOrNull) {
        pending.add(new Change<>(Collections.singletonMap(name, fileOrNull)));
    }

    void rename(Path from, Path to, F file) {
        Map<Path, F> names = new HashMap<>();
        names.put(from, null);
        names.put(to, file);
        pending.add(new Change<>(names));
    }

    @SuppressWarnings("ReferenceEquality") // Two changes may be alike, and only this one is done.
    void sync(Path directory) {
        for (Change<F> change : withEarlierOnes(name -> name.getParent().equals(directory))) {
            change.applyTo(durable);
            pending.removeIf(other -> other == change);
        }
    }

    Map<Path, F> afterPowerCut(Random random) {
        Map<Path, F> tree = new TreeMap<>(durable);
        int percentKept = 50 * random.nextInt(3);
        withEarlierOnes(_ -> random.nextInt(100) < percentKept)
                .forEach(change -> change.applyTo(tree));
        return tree;
    }

    /** The changes of the chosen names, and those that they rest on, in order. */
    private List<Change<F>> withEarlierOnes(Predicate<Path> chosen) {
        List<Change<F>> changes = new ArrayList<>();
        Set<Path> needed = new HashSet<>();
        for (Change<F> change : pending.reversed()) {
            if (change.names().keySet().stream().anyMatch(chosen.or(needed::contains))) {
                needed.addAll(change.names().keySet());
                changes.addFirst(change);
            }
        }
        return changes;
    }
}
