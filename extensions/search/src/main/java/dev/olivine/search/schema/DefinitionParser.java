package dev.olivine.search.schema;

import static dev.olivine.search.schema.SearchArguments.badArgument;
import static dev.olivine.search.schema.SearchArguments.nextConstant;
import static dev.olivine.search.schema.SearchArguments.nextCount;
import static dev.olivine.search.schema.SearchArguments.nextLanguage;
import static dev.olivine.search.schema.SearchArguments.nextNumber;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.nextWords;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.schema.DocumentRule.KeyType;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.text.Tokenizer;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** Reads the arguments of FT.CREATE and FT.ALTER. */
public final class DefinitionParser {
    private static final int MAX_PREFIXES = 1024;

    private final Arguments arguments;
    private final Set<IndexFlag> flags = EnumSet.noneOf(IndexFlag.class);
    private final List<Bytes> prefixes = new ArrayList<>();
    private KeyType keyType = KeyType.HASH;
    private TextLanguage language = TextLanguage.ENGLISH;
    private double score = 1;
    private @Nullable String filter;
    private @Nullable String languageField;
    private @Nullable String scoreField;
    private @Nullable String payloadField;
    private @Nullable SortedSet<String> stopWords;

    private DefinitionParser(Arguments arguments) {
        this.arguments = arguments;
    }

    /** Reads what follows an index's name in FT.CREATE. */
    public static IndexDefinition parse(String name, Arguments arguments) {
        return new DefinitionParser(arguments).parse(name);
    }

    /** Reads fields to the end of the request, and returns a definition that has them too. */
    public static IndexDefinition addFields(IndexDefinition definition, Arguments arguments) {
        if (!arguments.hasNext()) {
            throw new CommandException("Fields arguments are missing");
        }
        List<FieldDefinition> fields = new ArrayList<>(definition.fields());
        while (arguments.hasNext()) {
            FieldDefinition field =
                    FieldParser.parse(arguments, fields.size(), definition.rule().keyType());
            if (fields.stream().anyMatch(other -> other.name().equals(field.name()))) {
                throw refusal("Duplicate field in schema - %s", field.name());
            } else if (fields.size() == IndexDefinition.MAX_FIELDS) {
                throw new CommandException(
                        "Schema is limited to " + IndexDefinition.MAX_FIELDS + " fields");
            }
            fields.add(field);
        }
        return definition.withFields(fields);
    }

    private IndexDefinition parse(String name) {
        while (!arguments.accept("SCHEMA")) {
            if (!arguments.hasNext()) {
                throw new CommandException("No schema found");
            } else if (!acceptFlag()) {
                readOption();
            }
        }
        DocumentRule rule =
                new DocumentRule(
                        keyType,
                        prefixes.isEmpty() ? List.of(Bytes.EMPTY) : List.copyOf(prefixes),
                        filter,
                        language,
                        languageField,
                        score,
                        scoreField,
                        payloadField);
        return addFields(new IndexDefinition(name, rule, flags, stopWords, List.of()), arguments);
    }

    private boolean acceptFlag() {
        for (IndexFlag flag : IndexFlag.values()) {
            if (arguments.accept(flag.name())) {
                flags.add(flag);
                return true;
            }
        }
        return false;
    }

    private void readOption() {
        String option = nextWord(arguments);
        switch (option.toUpperCase(Locale.ROOT)) {
            case "ON" -> keyType = nextConstant(arguments, "ON", KeyType.values());
            case "PREFIX" -> readPrefixes();
            case "FILTER" -> filter = nextWord(arguments);
            case "LANGUAGE" -> language = nextLanguage(arguments);
            case "LANGUAGE_FIELD" -> languageField = nextWord(arguments);
            case "SCORE" -> readScore();
            case "SCORE_FIELD" -> scoreField = nextWord(arguments);
            case "PAYLOAD_FIELD" -> payloadField = nextWord(arguments);
            case "STOPWORDS" ->
                    stopWords =
                            new TreeSet<>(
                                    nextWords(arguments, "STOPWORDS").stream()
                                            .map(Tokenizer::fold)
                                            .toList());
            case "INDEXALL" -> {
                // It only speeds up Redis's queries for every document.
                if (!arguments.accept("ENABLE") && !arguments.accept("DISABLE")) {
                    throw badArgument("INDEXALL", "Unknown argument");
                }
            }
            case "TEMPORARY" -> throw unsupported("TEMPORARY");
            default -> throw refusal("Unknown argument `%s`", option);
        }
    }

    private void readPrefixes() {
        for (int count = nextCount(arguments, "PREFIX"); count > 0; count--) {
            if (prefixes.size() == MAX_PREFIXES) {
                throw badArgument("PREFIX", "an index can have at most " + MAX_PREFIXES);
            }
            prefixes.add(Bytes.of(arguments.nextBytes().toArray()));
        }
    }

    private void readScore() {
        score = nextNumber(arguments, "SCORE");
        if (score < 0 || score > 1) {
            throw new CommandException("Invalid score");
        }
    }
}
