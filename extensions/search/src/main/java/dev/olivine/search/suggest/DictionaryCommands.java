package dev.olivine.search.suggest;

import static dev.olivine.search.schema.SearchArguments.nextWord;

import dev.olivine.search.text.Utf8;
import dev.olivine.server.dispatch.api.AclCategory;
import dev.olivine.server.dispatch.api.Call;
import dev.olivine.server.dispatch.api.Command;
import dev.olivine.server.dispatch.api.CommandBuilder;
import dev.olivine.server.dispatch.api.CommandException;
import dev.olivine.server.dispatch.api.ServerCall;
import dev.olivine.storage.AuxiliaryValue;
import dev.olivine.storage.keyspace.Keyspace;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/** FT.DICTADD, FT.DICTDEL and FT.DICTDUMP. */
public final class DictionaryCommands {
    /** Each change copies a dictionary with every shard locked, so they must stay small. */
    private static final int MAX_TERMS = 100_000;

    private final Keyspace keyspace;
    private final DictionaryType type;

    public DictionaryCommands(Keyspace keyspace, DictionaryType type) {
        this.keyspace = keyspace;
        this.type = type;
    }

    public List<Command> commands() {
        return List.of(
                declare(Command.write("ft.dictadd dictionary term..."))
                        .minArity(3)
                        .grows()
                        .summary("Adds terms to a dictionary.")
                        .runsWithServer(call -> change(call, true)),
                declare(Command.write("ft.dictdel dictionary term..."))
                        .minArity(3)
                        .neverGrows()
                        .summary("Deletes terms from a dictionary.")
                        .runsWithServer(call -> change(call, false)),
                declare(Command.read("ft.dictdump dictionary"))
                        .arity(2)
                        .summary("Returns the terms of a dictionary.")
                        .runs(this::dump));
    }

    private static CommandBuilder declare(CommandBuilder command) {
        return command.locks(Command.Scope.EVERY_SHARD).in(AclCategory.SEARCH);
    }

    private WordLists lists() {
        return Objects.requireNonNullElse(keyspace.auxiliary(type), WordLists.EMPTY);
    }

    private void change(ServerCall call, boolean adds) {
        String name = nextWord(call);
        WordLists lists = lists();
        SortedSet<String> terms = new TreeSet<>(lists.get(name));
        int total = lists.terms().values().stream().mapToInt(Set::size).sum();
        int changed = 0;
        while (call.hasNext()) {
            String term = nextWord(call);
            if (adds ? !term.isEmpty() && terms.add(term) : terms.remove(term)) {
                changed++;
                if (adds && total + changed > MAX_TERMS && !call.isReplaying()) {
                    throw CommandException.error(
                            "dictionaries can have at most " + MAX_TERMS + " terms in all");
                }
                call.memory().spend(adds ? WordLists.heapBytes(term) : 0);
            }
        }
        if (changed > 0) {
            call.keyspace()
                    .whole()
                    .setAuxiliary(new AuxiliaryValue<>(type, lists.with(name, terms)));
        }
        call.reply().integer(changed);
    }

    private void dump(Call call) {
        SortedSet<String> terms = lists().get(nextWord(call));
        call.reply().set(terms.size());
        terms.forEach(term -> call.reply().bulk(Utf8.bytes(term)));
    }
}
