package dev.olivine.search.query;

import dev.olivine.search.query.QueryNode.WordNode;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;
import dev.olivine.search.text.Stemmers;
import dev.olivine.search.text.TextLanguage;

import java.util.ArrayList;
import java.util.List;

/** Finds the other terms that a query's word stands for: its stem and its synonyms. */
public final class WordExpander {
    private final CatalogEntry index;
    private final TextLanguage language;
    private final Stemmers stemmers = new Stemmers();

    public WordExpander(CatalogEntry index, QueryOptions options) {
        this.index = index;
        this.language = options.language(index.definition());
    }

    /** Returns terms to be matched as they are, without the word itself. */
    public List<WordNode> expansionsOf(WordNode node) {
        if (!node.expands()) {
            return List.of();
        }
        List<WordNode> expansions = new ArrayList<>();
        List<FieldDefinition> stemmed =
                node.fields().stream().filter(field -> !field.has(FieldFlag.NOSTEM)).toList();
        if (!stemmed.isEmpty()) {
            String stem = stemmers.stem(node.word(), language);
            expansions.add(new WordNode(stemmed, Stemmers.STEM_MARK + stem, false));
            if (!stem.equals(node.word())) {
                expansions.add(new WordNode(stemmed, stem, false));
            }
        }
        for (String synonym : index.synonymsOf(node.word())) {
            if (!synonym.equals(node.word())) {
                expansions.add(new WordNode(node.fields(), synonym, false));
            }
        }
        return expansions;
    }
}
