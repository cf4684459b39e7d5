package dev.olivine.search.schema;

import org.jspecify.annotations.Nullable;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Every index's definition, aliases and synonyms. It is immutable, and a change makes a new one.
 */
public record IndexCatalog(SortedMap<String, CatalogEntry> entries) {
    public static final IndexCatalog EMPTY = new IndexCatalog(Collections.emptySortedMap());

    /**
     * An index, with what can change without building it again.
     *
     * @param synonyms the ids of each term's groups
     */
    public record CatalogEntry(
            IndexDefinition definition,
            List<String> aliases,
            SortedMap<String, List<String>> synonyms) {
        public CatalogEntry(IndexDefinition definition) {
            this(definition, List.of(), Collections.emptySortedMap());
        }

        public String name() {
            return definition.name();
        }

        public CatalogEntry withAliases(List<String> next) {
            return new CatalogEntry(definition, next, synonyms);
        }

        /** Returns the terms that share a group with one, which is among them if it has a group. */
        public List<String> synonymsOf(String term) {
            List<String> groups = synonyms.get(term);
            return groups == null
                    ? List.of()
                    : synonyms.entrySet().stream()
                            .filter(other -> !Collections.disjoint(groups, other.getValue()))
                            .map(Map.Entry::getKey)
                            .toList();
        }
    }

    /** Returns the index with a name or an alias, or null. */
    public @Nullable CatalogEntry find(String name) {
        CatalogEntry entry = entries.get(name);
        return entry != null ? entry : withAlias(name);
    }

    public @Nullable CatalogEntry withAlias(String alias) {
        return entries.values().stream()
                .filter(entry -> entry.aliases().contains(alias))
                .findAny()
                .orElse(null);
    }

    public IndexCatalog with(CatalogEntry entry) {
        SortedMap<String, CatalogEntry> next = new TreeMap<>(entries);
        next.put(entry.name(), entry);
        return new IndexCatalog(next);
    }

    public IndexCatalog without(CatalogEntry entry) {
        SortedMap<String, CatalogEntry> next = new TreeMap<>(entries);
        next.remove(entry.name());
        return new IndexCatalog(next);
    }
}
