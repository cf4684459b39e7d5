package dev.olivine.search.schema;

import static dev.olivine.search.schema.StoredForms.decode;
import static dev.olivine.search.schema.StoredForms.readList;
import static dev.olivine.search.schema.StoredForms.readName;
import static dev.olivine.search.schema.StoredForms.readOptionalName;
import static dev.olivine.search.schema.StoredForms.readTerminated;
import static dev.olivine.search.schema.StoredForms.unsupported;
import static dev.olivine.search.schema.StoredForms.writeList;
import static dev.olivine.search.schema.StoredForms.writeName;
import static dev.olivine.search.schema.StoredForms.writeOptionalName;
import static dev.olivine.search.schema.StoredForms.writeTerminated;

import dev.olivine.search.schema.DocumentRule.KeyType;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;
import dev.olivine.search.text.TextLanguage;
import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.storage.AuxiliaryType;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.ModuleInput;
import dev.olivine.storage.ModuleOutput;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Stores the {@link IndexCatalog} as Redis 8.8 does, and reads what RediSearch 2.8 and later store.
 */
public final class CatalogType implements AuxiliaryType<IndexCatalog> {
    private static final int OLDEST_VERSION = 22;
    private static final int VERSION_WITH_INDEXALL = 24;
    private static final int VERSION = 26;

    private static final int HAS_STOP_WORDS = 0x08;
    private static final int HAS_SYNONYMS = 0x100;
    private static final int TEMPORARY = 0x200;
    private static final int HAS_FIELD_ALIAS = 0x4000;
    private static final int HAS_VECTORS = 0x8000;
    private static final int HAS_NON_EMPTY_FIELD = 0x80000;

    /** Above this many text fields, Redis needs the wider postings of MAXTEXTFIELDS. */
    private static final int MAX_NARROW_TEXT_FIELDS = 32;

    private static final long NO_TIMEOUT = -1000;

    /** An estimate for the objects around a name. */
    private static final int NAME_BYTES = 128;

    private final Consumer<IndexDefinition> check;

    /** Takes what throws a {@link CommandException} for a definition that cannot be run. */
    public CatalogType(Consumer<IndexDefinition> check) {
        this.check = check;
    }

    @Override
    public String name() {
        return "ft_index0";
    }

    @Override
    public int version() {
        return VERSION;
    }

    @Override
    public boolean isEmpty(IndexCatalog catalog) {
        return catalog.entries().isEmpty();
    }

    /** As in Redis, indexes cover database 0 and are dropped with it. */
    @Override
    public boolean goesWith(int database) {
        return database == 0;
    }

    @Override
    public long heapBytes(IndexCatalog catalog) {
        long bytes = 0;
        for (CatalogEntry entry : catalog.entries().values()) {
            IndexDefinition index = entry.definition();
            bytes +=
                    heapBytes(List.of(entry.name()))
                            + heapBytes(entry.aliases())
                            + heapBytes(entry.synonyms().keySet())
                            + heapBytes(index.stopWords());
            bytes += entry.synonyms().values().stream().mapToLong(CatalogType::heapBytes).sum();
            bytes +=
                    index.rule().prefixes().stream()
                            .mapToLong(prefix -> NAME_BYTES + prefix.length())
                            .sum();
            bytes +=
                    index.fields().stream()
                            .mapToLong(field -> heapBytes(List.of(field.name(), field.path())))
                            .sum();
        }
        return bytes;
    }

    @Override
    public void write(IndexCatalog catalog, ModuleOutput out) {
        writeList(catalog.entries().values(), out, entry -> writeEntry(entry, out));
    }

    @Override
    public IndexCatalog read(ModuleInput in, int version) {
        if (version < OLDEST_VERSION) {
            throw unsupported("the form of a RediSearch before 2.8");
        }
        SortedMap<String, CatalogEntry> entries = new TreeMap<>();
        readList(in, () -> readEntry(in, version))
                .forEach(entry -> entries.put(entry.name(), entry));
        return new IndexCatalog(entries);
    }

    private static long heapBytes(Collection<String> names) {
        return names.stream().mapToLong(name -> NAME_BYTES + name.length()).sum();
    }

    private CatalogEntry readEntry(ModuleInput in, int version) {
        String name = readName(in);
        long bits = in.readLong();
        if ((bits & TEMPORARY) != 0) {
            throw unsupported("the option TEMPORARY");
        }
        Set<IndexFlag> flags = EnumSet.allOf(IndexFlag.class);
        flags.removeIf(flag -> ((bits & flag.storedBit) != 0) == flag.isInverted);
        List<FieldDefinition> fields = new ArrayList<>();
        for (long count = in.readLong(); count > 0; count--) {
            fields.add(FieldFormat.read(in, version, fields.size()));
        }
        DocumentRule rule = readRule(in, version);
        SortedSet<String> stopWords =
                (bits & HAS_STOP_WORDS) == 0
                        ? null
                        : new TreeSet<>(readList(in, () -> Utf8.text(in.readBytes())));
        SortedMap<String, List<String>> synonyms = new TreeMap<>();
        for (long count = (bits & HAS_SYNONYMS) == 0 ? 0 : in.readLong(); count > 0; count--) {
            synonyms.put(readName(in), readList(in, () -> readName(in)));
        }
        in.readLong(); // The timeout of a temporary index.
        IndexDefinition definition =
                new IndexDefinition(name, rule, flags, stopWords, List.copyOf(fields));
        try {
            check.accept(definition);
        } catch (CommandException e) {
            throw new IllegalArgumentException("an index is refused: " + e.reply(), e);
        }
        return new CatalogEntry(definition, readList(in, () -> readName(in)), synonyms);
    }

    private static void writeEntry(CatalogEntry entry, ModuleOutput out) {
        IndexDefinition index = entry.definition();
        writeName(index.name(), out);
        out.writeLong(bitsOf(entry));
        writeList(index.fields(), out, field -> FieldFormat.write(field, index, out));
        writeRule(index.rule(), out);
        if (index.customStopWords() != null) {
            writeList(index.stopWords(), out, word -> out.writeBytes(Utf8.bytes(word)));
        }
        if (!entry.synonyms().isEmpty()) {
            writeList(
                    entry.synonyms().entrySet(),
                    out,
                    term -> {
                        writeName(term.getKey(), out);
                        writeList(term.getValue(), out, group -> writeName(group, out));
                    });
        }
        out.writeLong(NO_TIMEOUT);
        writeList(entry.aliases(), out, alias -> writeName(alias, out));
    }

    private static long bitsOf(CatalogEntry entry) {
        IndexDefinition index = entry.definition();
        int bits =
                (index.customStopWords() == null ? 0 : HAS_STOP_WORDS)
                        | (entry.synonyms().isEmpty() ? 0 : HAS_SYNONYMS);
        for (IndexFlag flag : IndexFlag.values()) {
            bits |= index.has(flag) == flag.isInverted ? 0 : flag.storedBit;
        }
        int textFields = 0;
        for (FieldDefinition field : index.fields()) {
            boolean isText = field.type() == FieldType.TEXT;
            textFields += isText ? 1 : 0;
            bits |= field.name().equals(field.path()) ? 0 : HAS_FIELD_ALIAS;
            bits |= field.type() == FieldType.VECTOR ? HAS_VECTORS : 0;
            bits |= isText && !field.has(FieldFlag.INDEXEMPTY) ? HAS_NON_EMPTY_FIELD : 0;
        }
        return bits | (textFields > MAX_NARROW_TEXT_FIELDS ? IndexFlag.MAXTEXTFIELDS.storedBit : 0);
    }

    private static DocumentRule readRule(ModuleInput in, int version) {
        KeyType keyType = KeyType.valueOf(readName(in));
        List<Bytes> prefixes = readList(in, () -> readTerminated(in));
        String filter = readOptionalName(in);
        String languageField = readOptionalName(in);
        String scoreField = readOptionalName(in);
        String payloadField = readOptionalName(in);
        double score = in.readDouble();
        TextLanguage language =
                decode(
                        in.readLong(),
                        List.of(TextLanguage.values()),
                        TextLanguage::storedCode,
                        "Chinese or Tagalog as its language");
        if (version >= VERSION_WITH_INDEXALL) {
            in.readLong();
        }
        return new DocumentRule(
                keyType,
                prefixes,
                filter,
                language,
                languageField,
                score,
                scoreField,
                payloadField);
    }

    private static void writeRule(DocumentRule rule, ModuleOutput out) {
        writeName(rule.keyType().name(), out);
        writeList(rule.prefixes(), out, prefix -> writeTerminated(prefix, out));
        writeOptionalName(rule.filter(), out);
        writeOptionalName(rule.languageField(), out);
        writeOptionalName(rule.scoreField(), out);
        writeOptionalName(rule.payloadField(), out);
        out.writeDouble(rule.score());
        out.writeLong(rule.language().storedCode());
        out.writeLong(0); // INDEXALL.
    }
}
