package dev.olivine.search;

import dev.olivine.search.index.SearchIndex;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.schema.CatalogType;
import dev.olivine.search.suggest.DictionaryType;
import dev.olivine.search.suggest.SuggestionType;
import dev.olivine.server.dispatch.extension.ServiceExtension;
import dev.olivine.storage.ModuleType;

import java.util.List;

/**
 * Search over hashes and JSON documents. The daemon has it, and an embedding program adds it with
 * {@code Olivine.builder().extension(new SearchExtension())}.
 */
public final class SearchExtension implements ServiceExtension {
    private final CatalogType catalogType = new CatalogType(SearchIndex::check);
    private final DictionaryType dictionaryType = new DictionaryType();
    private final SuggestionType suggestionType = new SuggestionType();

    @Override
    public List<ModuleType<?>> types() {
        return List.of(catalogType, dictionaryType, suggestionType);
    }

    @Override
    public ExtensionService open(ExtensionHost host) {
        return new SearchService(new SearchIndexes(host, catalogType), host, dictionaryType);
    }
}
