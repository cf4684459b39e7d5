package dev.olivine.search.query;

import static dev.olivine.search.schema.SearchArguments.nextCount;
import static dev.olivine.search.schema.SearchArguments.nextInt;
import static dev.olivine.search.schema.SearchArguments.nextLanguage;
import static dev.olivine.search.schema.SearchArguments.nextWord;
import static dev.olivine.search.schema.SearchArguments.nextWords;
import static dev.olivine.search.schema.SearchArguments.refusal;
import static dev.olivine.search.schema.SearchArguments.unsupported;

import dev.olivine.search.schema.FieldDefinition;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.Arguments;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.Bytes;

import org.jspecify.annotations.Nullable;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The options that decide what a query matches and how it scores, whichever command runs it. */
public final class QueryOptions {
    private final Map<String, Bytes> parameters = new HashMap<>();
    private int dialect;
    private int timeoutMillis;
    private int slop = QueryNode.AndNode.ANY_SLOP;
    private boolean inOrder;
    private boolean verbatim;
    private boolean keepsStopWords;
    private Scorer scorer = Scorer.BM25STD;
    private Bytes payload = Bytes.EMPTY;
    private @Nullable TextLanguage language;
    private @Nullable List<String> inFields;
    private @Nullable Set<Bytes> inKeys;

    public QueryOptions(SearchSettings settings) {
        dialect = settings.get(SearchSetting.DEFAULT_DIALECT);
        timeoutMillis = settings.get(SearchSetting.TIMEOUT);
    }

    /** Reads the next option if it is one of these. It keeps views of the request. */
    public boolean accept(Arguments arguments) {
        if (arguments.accept("PARAMS")) {
            readParameters(arguments);
        } else if (arguments.accept("DIALECT")) {
            dialect = SearchSettings.nextValue(SearchSetting.DEFAULT_DIALECT, "DIALECT", arguments);
        } else if (arguments.accept("TIMEOUT")) {
            timeoutMillis = SearchSettings.nextValue(SearchSetting.TIMEOUT, "TIMEOUT", arguments);
        } else if (arguments.accept("SLOP")) {
            slop = nextInt(arguments, "SLOP", -1, Integer.MAX_VALUE);
        } else if (arguments.accept("INORDER")) {
            inOrder = true;
        } else if (arguments.accept("VERBATIM")) {
            verbatim = true;
        } else if (arguments.accept("NOSTOPWORDS")) {
            keepsStopWords = true;
        } else if (arguments.accept("SCORER")) {
            scorer = Scorer.named(nextWord(arguments));
        } else if (arguments.accept("PAYLOAD")) {
            payload = arguments.nextBytes();
        } else if (arguments.accept("LANGUAGE")) {
            language = nextLanguage(arguments);
        } else if (arguments.accept("INFIELDS")) {
            inFields = nextWords(arguments, "INFIELDS");
        } else if (arguments.accept("INKEYS")) {
            inKeys = new HashSet<>();
            for (int count = nextCount(arguments, "INKEYS"); count > 0; count--) {
                inKeys.add(arguments.nextBytes());
            }
        } else if (arguments.accept("EXPANDER")) {
            // Stems and synonyms are always used, unless the query is VERBATIM.
            if (!arguments.accept("DEFAULT")
                    && !arguments.accept("SYNONYM")
                    && !arguments.accept("SBSTEM")) {
                throw unsupported("the expander " + Utf8.excerpt(nextWord(arguments)));
            }
        } else {
            return false;
        }
        return true;
    }

    /** Returns what PARAMS gave a name, or throws. */
    public Bytes parameter(String name) {
        Bytes value = parameters.get(name);
        if (value == null) {
            throw refusal("No such parameter `%s`", name);
        }
        return value;
    }

    /** Raises the dialect, for a command that has no use for the earlier ones. */
    public void useAtLeastDialect(int least) {
        dialect = Math.max(dialect, least);
    }

    public int dialect() {
        return dialect;
    }

    /** Returns 0 for no timeout. */
    public int timeoutMillis() {
        return timeoutMillis;
    }

    public Scorer scorer() {
        return scorer;
    }

    /** Returns what {@link Scorer#HAMMING} compares with. */
    public Bytes payload() {
        return payload;
    }

    public TextLanguage language(IndexDefinition index) {
        return language == null ? index.rule().language() : language;
    }

    /** Returns whether INKEYS was given. */
    public boolean limitsKeys() {
        return inKeys != null;
    }

    boolean hasParameter(String name) {
        return parameters.containsKey(name);
    }

    public boolean allowsKey(Bytes key) {
        return inKeys == null || inKeys.contains(key);
    }

    boolean allowsField(FieldDefinition field) {
        return inFields == null || inFields.isEmpty() || inFields.contains(field.name());
    }

    int slop() {
        return slop;
    }

    boolean inOrder() {
        return inOrder;
    }

    boolean verbatim() {
        return verbatim;
    }

    boolean keepsStopWords() {
        return keepsStopWords;
    }

    private void readParameters(Arguments arguments) {
        int words = nextCount(arguments, "PARAMS");
        if (words % 2 != 0) {
            throw new CommandException("Parameters must be specified in PARAM VALUE pairs");
        }
        for (int i = 0; i < words; i += 2) {
            String name = nextWord(arguments);
            if (parameters.put(name, arguments.nextBytes()) != null) {
                throw refusal("Duplicate parameter `%s`", name);
            }
        }
    }
}
