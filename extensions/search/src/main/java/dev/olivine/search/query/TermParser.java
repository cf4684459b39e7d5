package dev.olivine.search.query;

import dev.olivine.search.query.QueryNode.AllNode;
import dev.olivine.search.query.QueryNode.AndNode;
import dev.olivine.search.query.QueryNode.IgnoredNode;
import dev.olivine.search.query.QueryNode.OrNode;
import dev.olivine.search.query.QueryNode.PatternNode;
import dev.olivine.search.query.QueryNode.TagNode;
import dev.olivine.search.query.QueryNode.WordNode;
import dev.olivine.search.query.TermPattern.PatternKind;
import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.FieldFlag;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.text.Tokenizer;
import dev.olivine.server.dispatch.api.CommandException;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Parses the words, phrases, patterns and tags of a query. */
final class TermParser {
    private static final int MAX_FUZZY_DISTANCE = 3;

    private final QueryScanner scanner;
    private final Set<String> stopWords;
    private final boolean expands;

    TermParser(QueryScanner scanner, IndexDefinition index, QueryOptions options) {
        this.scanner = scanner;
        this.stopWords = options.keepsStopWords() ? Set.of() : index.stopWords();
        this.expands = !options.verbatim();
    }

    /** Leaves stop words out, and joins the rest if there are several. */
    static QueryNode join(List<QueryNode> nodes, Function<List<QueryNode>, QueryNode> operator) {
        List<QueryNode> kept =
                nodes.stream().filter(node -> !(node instanceof IgnoredNode)).toList();
        return kept.isEmpty()
                ? new IgnoredNode()
                : kept.size() == 1 ? kept.getFirst() : operator.apply(kept);
    }

    /** Reads a word, a phrase or a pattern, or in dialect 1 a run of words. */
    QueryNode text(List<FieldDefinition> fields) {
        if (scanner.isAt("\"") || scanner.isAt("'")) {
            return phrase(fields);
        } else if (scanner.isAt("%")) {
            return fuzzy(fields);
        } else if (acceptWildcardMark()) {
            return pattern(fields, PatternKind.WILDCARD, Tokenizer.fold(scanner.quoted()), 0);
        }
        boolean hasLeadingStar = scanner.accept("*");
        if (hasLeadingStar
                && !scanner.isAtWord()
                && scanner.peek() != '$'
                && !scanner.isFirstDialect()) {
            return new AllNode();
        }
        String word = Tokenizer.fold(scanner.word());
        boolean hasTrailingStar = scanner.acceptAdjacent('*');
        if (hasLeadingStar || hasTrailingStar) {
            return affix(fields, word, hasLeadingStar, hasTrailingStar);
        }
        List<QueryNode> run = new ArrayList<>(List.of(word(fields, word, expands)));
        while (scanner.isFirstDialect()
                && scanner.peekOperand() != '$'
                && scanner.isAtPlainWord()) {
            run.add(word(fields, Tokenizer.fold(scanner.word()), expands));
        }
        return join(run, AndNode::new);
    }

    /** Reads what follows an opening brace. The field is null if it is unknown. */
    QueryNode tags(@Nullable FieldDefinition field) {
        List<QueryNode> tags = new ArrayList<>();
        do {
            scanner.countPart();
            if (field == null) {
                scanner.rawUntil("}");
            } else {
                tags.add(tag(field));
            }
        } while (scanner.accept("|"));
        scanner.expect("}");
        return tags.size() == 1 ? tags.getFirst() : new OrNode(tags);
    }

    private QueryNode tag(FieldDefinition field) {
        List<FieldDefinition> fields = List.of(field);
        if (acceptWildcardMark()) {
            return pattern(fields, PatternKind.WILDCARD, field.normalizeTag(scanner.quoted()), 0);
        }
        boolean hasLeadingStar = scanner.accept("*");
        String tag = field.normalizeTag(tagText());
        boolean hasTrailingStar = scanner.accept("*");
        if (hasLeadingStar || hasTrailingStar) {
            return affix(fields, tag, hasLeadingStar, hasTrailingStar);
        } else if (tag.isEmpty()) {
            requireIndexesEmpty(fields);
        }
        return new TagNode(field, tag);
    }

    private String tagText() {
        if (!scanner.isFirstDialect() && (scanner.isAt("\"") || scanner.isAt("'"))) {
            return Tokenizer.unescape(scanner.quoted());
        } else if (scanner.isAt("$") && !scanner.isFirstDialect()) {
            return scanner.word();
        }
        String raw = scanner.rawUntil("|{}*");
        String trimmed = raw.stripTrailing();
        if (trimmed.isEmpty()) {
            throw scanner.syntaxError();
        }
        // An odd number of backslashes at the end has escaped the first space that was cut off.
        int backslashes = 0;
        while (backslashes < trimmed.length()
                && trimmed.charAt(trimmed.length() - 1 - backslashes) == '\\') {
            backslashes++;
        }
        return Tokenizer.unescape(
                raw.substring(0, Math.min(trimmed.length() + backslashes % 2, raw.length())));
    }

    private boolean acceptWildcardMark() {
        return !scanner.isFirstDialect()
                && (scanner.isAt("w'") || scanner.isAt("w\""))
                && scanner.acceptAdjacent('w');
    }

    private QueryNode phrase(List<FieldDefinition> fields) {
        String text = scanner.quotedText();
        if (text.isEmpty()) {
            return word(fields, text, false);
        }
        List<QueryNode> words = new ArrayList<>();
        Tokenizer tokenizer = new Tokenizer(text);
        for (String word = tokenizer.next(); word != null; word = tokenizer.next()) {
            words.add(word(fields, word, false));
        }
        return join(words, kept -> new AndNode(kept, 0, true));
    }

    private QueryNode fuzzy(List<FieldDefinition> fields) {
        int distance = 0;
        while (distance < MAX_FUZZY_DISTANCE && scanner.accept("%")) {
            distance++;
        }
        String word = Tokenizer.fold(scanner.word());
        for (int i = 0; i < distance; i++) {
            scanner.expect("%");
        }
        return pattern(fields, PatternKind.FUZZY, word, distance);
    }

    private QueryNode word(List<FieldDefinition> fields, String word, boolean expanded) {
        scanner.countPart();
        if (word.isEmpty()) {
            requireIndexesEmpty(fields);
        }
        return stopWords.contains(word)
                ? new IgnoredNode()
                : new WordNode(fields, word, expanded && !word.isEmpty());
    }

    private QueryNode affix(
            List<FieldDefinition> fields, String text, boolean leading, boolean trailing) {
        return pattern(
                fields,
                !leading ? PatternKind.PREFIX : trailing ? PatternKind.INFIX : PatternKind.SUFFIX,
                text,
                0);
    }

    private QueryNode pattern(
            List<FieldDefinition> fields, PatternKind kind, String text, int distance) {
        if (text.length() > TermPattern.MAX_LENGTH) {
            throw CommandException.error(
                    "a pattern can have at most " + TermPattern.MAX_LENGTH + " characters");
        }
        return new PatternNode(fields, new TermPattern(kind, text, distance));
    }

    private static void requireIndexesEmpty(List<FieldDefinition> fields) {
        if (fields.stream().noneMatch(field -> field.has(FieldFlag.INDEXEMPTY))) {
            throw new CommandException(
                    "Use `INDEXEMPTY` in field creation in order to index and query for empty"
                            + " strings");
        }
    }
}
