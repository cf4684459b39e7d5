package dev.olivine.search.suggest;

import static dev.olivine.search.schema.StoredForms.readName;
import static dev.olivine.search.schema.StoredForms.writeName;

import dev.olivine.storage.AuxiliaryType;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;

import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** Stores the dictionaries as Redis does, under no key. */
public final class DictionaryType implements AuxiliaryType<WordLists> {
    @Override
    public String name() {
        return "scdtype00";
    }

    @Override
    public int version() {
        return 1;
    }

    @Override
    public boolean followsKeys() {
        return true;
    }

    @Override
    public boolean isEmpty(WordLists lists) {
        return lists.terms().isEmpty();
    }

    @Override
    public boolean goesWith(int database) {
        return database == 0;
    }

    @Override
    public long heapBytes(WordLists lists) {
        return lists.heapBytes();
    }

    @Override
    public void write(WordLists lists, ModuleOutput out) {
        out.writeLong(lists.terms().size());
        lists.terms()
                .forEach(
                        (name, terms) -> {
                            writeName(name, out);
                            out.writeLong(terms.size());
                            for (String term : terms) {
                                writeName(term, out);
                                out.writeDouble(1); // Redis keeps a score, which nothing reads.
                            }
                        });
    }

    @Override
    public WordLists read(ModuleInput in, int version) {
        SortedMap<String, SortedSet<String>> all = new TreeMap<>();
        for (long lists = in.readLong(); lists != 0; lists--) {
            String name = readName(in);
            for (long terms = in.readLong(); terms != 0; terms--) {
                String term = readName(in);
                in.readDouble();
                in.reserve(WordLists.heapBytes(term));
                all.computeIfAbsent(name, absent -> new TreeSet<>()).add(term);
            }
        }
        return new WordLists(all);
    }
}
