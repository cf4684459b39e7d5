package dev.olivine.search.command;

import static dev.olivine.search.schema.SearchArguments.nextWord;

import dev.olivine.protocol.Request;
import dev.olivine.search.index.IndexView;
import dev.olivine.search.index.SearchIndex;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.match.IndexAccess;
import dev.olivine.search.match.QueryRun;
import dev.olivine.search.query.QueryOptions;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.schema.DefinitionParser;
import dev.olivine.search.schema.IndexCatalog;
import dev.olivine.search.schema.IndexCatalog.CatalogEntry;
import dev.olivine.search.schema.IndexDefinition;
import dev.olivine.search.schema.IndexFlag;
import dev.olivine.search.text.Tokenizer;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.server.engine.UnitOfWork;
import dev.olivine.server.security.acl.SelectorCheck;
import dev.olivine.storage.Bytes;
import dev.olivine.storage.keyspace.Database;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The commands that change the catalog of indexes. */
public final class DefinitionCommands {
    static final String UNKNOWN_INDEX = "Unknown index name";

    private static final int MAX_INDEXES = 1024;
    private static final int MAX_ALIASES = 1024;
    private static final int MAX_SYNONYMS = 100_000;
    private static final int DEL_EFFECT_BYTES = 32;

    private final SearchIndexes indexes;
    private final SearchSettings settings;

    public DefinitionCommands(SearchIndexes indexes, SearchSettings settings) {
        this.indexes = indexes;
        this.settings = settings;
    }

    /**
     * Declares each command twice, since Redis 8 sends them to its replicas with a leading
     * underscore.
     */
    public List<Command> commands() {
        List<Command> all = new ArrayList<>();
        for (String prefix : List.of("ft.", "_ft.")) {
            all.addAll(commands(prefix, false));
            all.addAll(commands(prefix, true));
            all.add(
                    write(prefix + "aliasupdate alias index")
                            .arity(3)
                            .reaches(IndexAccess.toIndexAt(2, indexes))
                            .summary("Gives an index an alias, which any other index loses.")
                            .runsWithServer(this::updateAlias));
            all.add(
                    onIndex(prefix + "synupdate index group [SKIPINITIALSCAN] term...")
                            .minArity(4)
                            .grows()
                            .summary("Adds terms to a group of synonyms.")
                            .runsWithServer(this::updateSynonyms));
        }
        return all;
    }

    /**
     * The lenient forms do nothing if their work is done already. Redis logs and replicates those.
     */
    private List<Command> commands(String prefix, boolean isLenient) {
        UnaryOperator<String> ifNew = name -> prefix + (isLenient ? "_" + name + "ifnx" : name);
        UnaryOperator<String> ifThere = name -> prefix + (isLenient ? "_" + name + "ifx" : name);
        return List.of(
                write(ifNew.apply("create") + " index [option...] SCHEMA field...")
                        .minArity(3)
                        .grows()
                        .summary("Creates an index over hashes or JSON documents.")
                        .runsWithServer(call -> create(call, isLenient)),
                onIndex(ifNew.apply("alter") + " index [SKIPINITIALSCAN] SCHEMA ADD field...")
                        .minArity(5)
                        .grows()
                        .summary("Adds fields to an index.")
                        .runsWithServer(call -> alter(call, isLenient)),
                dropping(ifThere.apply("dropindex") + " index [DD]")
                        .summary("Drops an index, and with DD its keys.")
                        .runsWithServer(call -> drop(call, isLenient, false)),
                dropping(ifThere.apply("drop") + " index [KEEPDOCS]")
                        .summary("Drops an index, and without KEEPDOCS its keys.")
                        .runsWithServer(call -> drop(call, isLenient, true)),
                write(ifNew.apply("aliasadd") + " alias index")
                        .arity(3)
                        .reaches(IndexAccess.toIndexAt(2, indexes))
                        .summary("Gives an index another name.")
                        .runsWithServer(call -> addAlias(call, isLenient)),
                onIndex(ifThere.apply("aliasdel") + " alias")
                        .arity(2)
                        .neverGrows()
                        .summary("Removes an alias.")
                        .runsWithServer(call -> deleteAlias(call, isLenient)));
    }

    private static CommandBuilder write(String usage) {
        return Command.write(usage).locks(Command.Scope.EVERY_SHARD).in(AclCategory.SEARCH);
    }

    private CommandBuilder onIndex(String usage) {
        return write(usage).reaches(IndexAccess.toIndexAt(1, indexes));
    }

    private CommandBuilder dropping(String usage) {
        return onIndex(usage).minArity(2).neverGrows().notifies("del").in(AclCategory.DANGEROUS);
    }

    private void create(ServerCall call, boolean isLenient) {
        String name = nextWord(call);
        IndexCatalog catalog = indexes.catalog();
        if (call.session().database() != 0) {
            throw new CommandException("Cannot create index on db != 0");
        } else if (catalog.entries().containsKey(name)) {
            finishOrRefuse(call, isLenient, "Index already exists");
            return;
        } else if (catalog.entries().size() >= MAX_INDEXES && !call.isReplaying()) {
            throw CommandException.error("a server can have at most " + MAX_INDEXES + " indexes");
        }
        IndexDefinition definition = DefinitionParser.parse(name, call);
        SearchIndex.check(definition);
        IndexAccess.require(call, definition, SelectorCheck.READ);
        CatalogEntry entry = new CatalogEntry(definition);
        finish(call, catalog.with(entry));
        if (definition.has(IndexFlag.SKIPINITIALSCAN)) {
            indexes.indexOf(entry).skipScan();
        }
    }

    private void alter(ServerCall call, boolean isLenient) {
        CatalogEntry entry = nextIndex(call);
        call.accept("SKIPINITIALSCAN");
        if (!call.accept("SCHEMA") || !call.accept("ADD")) {
            throw new CommandException("ALTER must be followed by SCHEMA ADD");
        }
        IndexDefinition old = entry.definition();
        int start = call.position();
        if (isLenient
                && old.field(
                                DefinitionParser.addFields(old.withFields(List.of()), call)
                                        .fields()
                                        .getFirst()
                                        .name())
                        != null) {
            call.reply().ok();
            return;
        }
        call.seek(start);
        IndexDefinition definition = DefinitionParser.addFields(old, call);
        SearchIndex.check(definition);
        finish(
                call,
                indexes.catalog()
                        .with(new CatalogEntry(definition, entry.aliases(), entry.synonyms())));
    }

    private void drop(ServerCall call, boolean isLenient, boolean deletesByDefault) {
        int start = call.position();
        Bytes givenName = call.nextBytes();
        call.seek(start);
        String name = nextWord(call);
        if (isLenient && indexes.catalog().find(name) == null) {
            call.reply().ok();
            return;
        }
        CatalogEntry entry = IndexAccess.require(call, indexes, name, "Unknown Index name");
        boolean keepsKeys =
                call.accept("_FORCEKEEPDOCS")
                        || (deletesByDefault ? call.accept("KEEPDOCS") : !call.accept("DD"));
        // Older clients send an empty word in the place of an option.
        if (call.hasNext() && (call.nextBytes().length() > 0 || call.hasNext())) {
            throw CommandException.syntax();
        }
        if (!keepsKeys) {
            deleteKeys(call, entry);
            // A name that is not UTF-8 grows as text, and might then be too long to replay.
            call.effects().logAs(Bytes.of("FT.DROPINDEX"), givenName);
        }
        finish(call, indexes.catalog().without(entry));
    }

    /** Logs each deletion, since an index that is being built elsewhere may hold other keys. */
    private void deleteKeys(ServerCall call, CatalogEntry entry) {
        IndexAccess.require(call, entry.definition(), SelectorCheck.WRITE);
        QueryOptions options = new QueryOptions(settings);
        IndexView view = new QueryRun(call, indexes, settings, entry.name(), options).view();
        List<Bytes> keys =
                IntStream.range(0, view.idLimit())
                        .filter(view::has)
                        .mapToObj(id -> view.document(id).key())
                        .toList();
        call.memory()
                .requireForLog(
                        keys.stream().mapToLong(key -> DEL_EFFECT_BYTES + key.length()).sum());
        Database db = call.db(0);
        for (Bytes key : keys) {
            if (db.delete(db.hashed(key))) {
                call.effects()
                        .logIn(db, Request.of(List.of(UnitOfWork.DEL.toArray(), key.toArray())));
            }
        }
    }

    private void addAlias(ServerCall call, boolean isLenient) {
        String alias = nextWord(call);
        CatalogEntry entry = nextIndex(call);
        if (indexes.catalog().withAlias(alias) != null) {
            finishOrRefuse(call, isLenient, "Alias already exists");
        } else {
            finish(call, withAlias(indexes.catalog(), entry.name(), alias));
        }
    }

    private void updateAlias(ServerCall call) {
        String alias = nextWord(call);
        CatalogEntry entry = nextIndex(call);
        finish(call, withAlias(withoutAlias(call, alias), entry.name(), alias));
    }

    private void deleteAlias(ServerCall call, boolean isLenient) {
        String alias = nextWord(call);
        if (indexes.catalog().withAlias(alias) == null) {
            finishOrRefuse(call, isLenient, "Alias does not exist");
        } else {
            finish(call, withoutAlias(call, alias));
        }
    }

    private static IndexCatalog withAlias(IndexCatalog catalog, String name, String alias) {
        CatalogEntry entry = Objects.requireNonNull(catalog.find(name));
        if (catalog.entries().containsKey(alias)) {
            throw new CommandException("Alias conflicts with an existing index name");
        } else if (entry.aliases().size() >= MAX_ALIASES) {
            throw CommandException.error("an index can have at most " + MAX_ALIASES + " aliases");
        }
        return catalog.with(
                entry.withAliases(
                        Stream.concat(entry.aliases().stream(), Stream.of(alias)).toList()));
    }

    private IndexCatalog withoutAlias(ServerCall call, String alias) {
        IndexCatalog catalog = indexes.catalog();
        CatalogEntry holder = catalog.withAlias(alias);
        if (holder == null) {
            return catalog;
        }
        IndexAccess.require(call, holder.definition(), SelectorCheck.READ);
        return catalog.with(
                holder.withAliases(
                        holder.aliases().stream().filter(other -> !other.equals(alias)).toList()));
    }

    private void updateSynonyms(ServerCall call) {
        CatalogEntry entry = nextIndex(call);
        String group = nextWord(call);
        call.accept(
                "SKIPINITIALSCAN"); // Synonyms are looked up by each query, so there is no scan.
        SortedMap<String, List<String>> synonyms = new TreeMap<>(entry.synonyms());
        while (call.hasNext() && synonyms.size() <= MAX_SYNONYMS) {
            synonyms.merge(
                    Tokenizer.fold(nextWord(call)),
                    List.of(group),
                    (old, added) ->
                            Stream.concat(old.stream(), added.stream()).distinct().toList());
        }
        if (synonyms.values().stream().mapToLong(List::size).sum() > MAX_SYNONYMS) {
            throw CommandException.error("an index can have at most " + MAX_SYNONYMS + " synonyms");
        }
        finish(
                call,
                indexes.catalog()
                        .with(new CatalogEntry(entry.definition(), entry.aliases(), synonyms)));
    }

    private CatalogEntry nextIndex(ServerCall call) {
        return IndexAccess.require(call, indexes, nextWord(call), UNKNOWN_INDEX);
    }

    private void finish(ServerCall call, IndexCatalog catalog) {
        call.memory().require(indexes.growthTo(catalog));
        indexes.setCatalog(call.keyspace(), catalog);
        call.reply().ok();
    }

    private static void finishOrRefuse(ServerCall call, boolean isLenient, String error) {
        if (!isLenient) {
            throw new CommandException(error);
        }
        call.reply().ok();
    }
}
