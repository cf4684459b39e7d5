package dev.olivine.search;

import dev.olivine.search.aggregate.AggregateCommands;
import dev.olivine.search.aggregate.AggregateCursors;
import dev.olivine.search.command.DefinitionCommands;
import dev.olivine.search.command.QueryCommands;
import dev.olivine.search.command.SearchConfigCommand;
import dev.olivine.search.index.SearchIndexes;
import dev.olivine.search.query.SearchSettings;
import dev.olivine.search.schema.SearchArguments;
import dev.olivine.search.suggest.DictionaryCommands;
import dev.olivine.search.suggest.DictionaryType;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandFamily;
import dev.olivine.server.dispatch.extension.ServiceExtension.ExtensionHost;
import dev.olivine.server.dispatch.extension.ServiceExtension.ExtensionService;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Search in one server: its indexes, its settings and its commands. */
final class SearchService implements ExtensionService {
    /** Redis's commands that Olivine lacks, each of which says so. */
    private static final List<String> UNSUPPORTED =
            List.of("ft.profile", "ft.spellcheck", "ft.add", "ft.del", "ft.get", "ft.mget");

    private final SearchIndexes indexes;
    private final SearchSettings settings = new SearchSettings();
    private final AggregateCursors cursors;
    private final DictionaryType dictionaryType;

    SearchService(SearchIndexes indexes, ExtensionHost host, DictionaryType dictionaryType) {
        this.dictionaryType = dictionaryType;
        cursors = new AggregateCursors(indexes, host.threads());
        this.indexes = indexes;
    }

    @Override
    public List<CommandFamily> commands() {
        List<Command> all = new ArrayList<>();
        all.addAll(new DefinitionCommands(indexes, settings).commands());
        all.addAll(new QueryCommands(indexes, settings).commands());
        all.addAll(new AggregateCommands(indexes, settings, cursors).commands());
        all.addAll(new DictionaryCommands(indexes.keyspace(), dictionaryType).commands());
        all.add(new SearchConfigCommand(settings).command());
        if (indexes.keyspace().isPartitioned()) {
            all.replaceAll(command -> refusing(command.name(), " in a cluster"));
        }
        UNSUPPORTED.forEach(name -> all.add(refusing(name, "")));
        return List.of(new CommandFamily("search", all).inModule("search", 21000));
    }

    @Override
    public void start() {
        indexes.start();
    }

    @Override
    public void stop() {
        indexes.stop();
    }

    private static Command refusing(String name, String where) {
        return Command.control(name)
                .minArity(1)
                .in(AclCategory.SEARCH)
                .summary("Is not supported" + where + ".")
                .runs(
                        call -> {
                            throw SearchArguments.unsupported(
                                    name.toUpperCase(Locale.ROOT) + where);
                        });
    }
}
